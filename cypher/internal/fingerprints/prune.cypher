MATCH (saved:NeorecFingerprints)
WHERE NOT EXISTS { (:ScoreRun {run: saved.run, method: saved.method, status: 'complete'}) }
  AND NOT EXISTS { (:NeorecPreviousRun {run: saved.run, method: saved.method}) }
DELETE saved
