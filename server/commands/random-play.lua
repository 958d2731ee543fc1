-- What `carom test` runs when it is given no file. It asserts nothing itself: each step fails if
-- the script does, or if a restored script does otherwise.
local scene = game.scene()
local width, height = scene.size[1], scene.size[2]

local function around(reach) return (2 * math.random() - 1) * reach end

-- Most of these are refused, being out of turn or for another kind of bat.
local function fidget(bat)
  local buttons = {}
  for _, name in ipairs(scene.buttons or {"kick"}) do
    if math.random() < 0.3 then buttons[#buttons + 1] = name end
  end
  local x, y = math.random() * width, math.random() * height
  control{bat = bat, x = x, y = y, buttons = buttons}
  pcall(control, {bat = bat, place = {x, y}})
  for _, ball in ipairs(game.balls()) do
    local shot = {ball = ball.id, velocity = {around(width), around(width)}}
    if pcall(control, {bat = bat, shot = shot}) then break end
  end
end

local function play(ticks)
  for _ = 1, ticks // 15 do
    for _, bat in ipairs(game.bats()) do fidget(bat.id) end
    step(15)
  end
end

test("random play, restored at every tick", function()
  play(1500)
  if game.bat(0) then
    chat(0, "hello")
    seat(0, nil)
    play(60)
    seat(0, "Ada")
  end
  play(450)
  game.restart()
  play(450)
end)
