MERGE (meaning:NeorecLoad {user: $meaning.user, movie: $meaning.movie, loadedAs: $meaning.loadedAs})
SET meaning = $meaning
