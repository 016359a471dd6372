-- For wrk: ask for the lines of PATHS in turn. LOG, if set, gets each new answer and each failure.
local requests, turn = {}, 0

function init()
  local headers = { Authorization = "Bearer " .. os.getenv("KEY") }
  for path in os.getenv("PATHS"):gmatch("[^\n]+") do
    requests[#requests + 1] = wrk.format("GET", path, headers)
  end
end

function request()
  turn = turn % #requests + 1
  return requests[turn]
end

if os.getenv("LOG") then
  local log, seen = io.open(os.getenv("LOG"), "a"), {}
  function response(status, headers, body)
    local line = table.concat({ status, headers["neorec-run"] or "", body }, "\t")
    if status ~= 200 or not seen[line] then
      seen[line] = true
      log:write(os.time(), "\t", line, "\n")
      log:flush()
    end
  end
end
