MATCH (saved:NeorecFingerprints)
WHERE NOT EXISTS { (:ScoreRun {run: saved.run, method: saved.method, status: 'complete'}) }
DELETE saved
