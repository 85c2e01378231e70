-- For wrk: sends the requests of a file in turn, from a random place. A line is a path and, after a tab, any body to POST.
local requests, place = {}, 0

-- Further arguments are headers.
function init(arguments)
  for i = 2, #arguments do
    local name, value = arguments[i]:match('(.-): (.*)')
    wrk.headers[name] = value
  end
  for line in io.lines(arguments[1]) do
    local path, body = line:match('([^\t]+)\t?(.*)')
    requests[#requests + 1] = body == '' and wrk.format('GET', path) or wrk.format('POST', path, nil, body)
  end
  math.randomseed(os.time())
  place = math.random(#requests)
end

function request()
  place = place % #requests + 1
  return requests[place]
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format('result %d %d %d %d %d %d\n', summary.requests, errors.status,
    errors.connect + errors.read + errors.write + errors.timeout,
    summary.duration, latency:percentile(50), latency:percentile(99)))
end
