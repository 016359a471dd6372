MATCH (saved:NeorecFingerprints {run: $run, method: $method})
RETURN saved.users AS users, saved.totals AS totals, saved.listless AS listless,
       coalesce(saved.refreshed, []) AS refreshed
