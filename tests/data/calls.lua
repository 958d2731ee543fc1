-- Keeps a log of what it hears, for calls-test.lua to read.
function on_start()
  state.heard = {}
  state.roll = math.random(1 << 30)
  state.keep.matches = (state.keep.matches or 0) + 1
end

function on_event(event)
  table.insert(state.heard, event)
  if #state.heard > 12 then table.remove(state.heard, 1) end
  if event.type == "chat" and event.text == "again" then game.restart() end
end
