MATCH (load:NeorecLoad {scope: $scope})
RETURN load.digest AS digest, load.status AS status
