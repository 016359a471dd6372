// What loads have recorded about these users and movies. The record of this very mapping is first.
MATCH (meaning:NeorecLoad {user: $user, movie: $movie})
WHERE meaning.loadedAs = $rated OR $rated IN meaning.rated
RETURN properties(meaning) AS meaning
ORDER BY meaning.loadedAs <> $rated, meaning.loadedAs LIMIT 1
