// One user's saved fingerprint.
MATCH (saved:NeorecFingerprints {run: $run, method: $method})
WITH saved.users AS users, saved.totals AS totals
RETURN [i IN range(0, size(users) - 1) WHERE users[i] = $id | totals[i]][0] AS total
