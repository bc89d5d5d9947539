-- The wrk script of the benchmark. Its arguments are the seconds to run, then either
--   visit FILE    to request the paths in FILE in turn, or
--   create URL    to shorten URL followed by a running number.
--
-- When the time is up each connection sends a request that it never finishes. Nothing is then in flight
-- when wrk stops, so the requests that wrk counts are exactly those that the server answered.

local ffi = require("ffi")
ffi.cdef [[
  typedef struct { long seconds; int microseconds; int padding; } moment;
  int gettimeofday(moment *now, void *zone);
]]
local moment = ffi.new("moment")
local function now()
  ffi.C.gettimeofday(moment, nil)
  return tonumber(moment.seconds) + moment.microseconds / 1e6
end

local deadline, nth
local sent = 0

function init(args)
  if args[2] == "visit" then
    local requests = {}
    local before, after = wrk.format("GET", "\0"):match("^(.*)%z(.*)$")
    for path in io.lines(args[3]) do
      requests[#requests + 1] = before .. path .. after
    end
    local length = #requests
    nth = function(n) return requests[n % length + 1] end
  else
    local body = '{"query":"mutation($i:CreateLinkInput!){createLink(input:$i){link{shortUrl}userErrors{message}}}",'
      .. '"variables":{"i":{"url":"' .. args[3] .. '#########"}}}'
    local before, after = wrk.format("POST", "/graphql", nil, body):match("^(.*)#########(.*)$")
    nth = function(n) return before .. string.format("%09d", n) .. after end
  end
  deadline = now() + tonumber(args[1])
end

function request()
  sent = sent + 1
  if now() > deadline then
    return "GET "
  end
  return nth(sent)
end

function done(summary, latency)
  local e = summary.errors
  io.write(string.format("result %d %d %d %d\n", summary.requests, summary.duration, latency:percentile(99),
    e.connect + e.read + e.write + e.status + e.timeout))
end
