CALL () {
  MATCH (other:NeorecLoad {scope: $scope})
  WHERE other.digest <> $digest AND other.status IN $forget
  DETACH DELETE other
}
MERGE (load:NeorecLoad {scope: $scope, digest: $digest})
SET load.status = $status
