/** @type {import("../simulation.js").Simulation | undefined} */
let world;

Carom.Simulation.create({
  size: [800, 500],
  gravity: [0, 600],
  balls: [1, 2, 3, 4, 5].map((n) => ({ x: 130 * n, y: 60 * n, radius: 30, restitution: 0.9 })),
  bats: [{ x: 400, y: 440, radius: 40, max_speed: 1500 }],
}).then((made) => (world = made));

function setup() {
  createCanvas(800, 500);
}

function draw() {
  background(20, 30, 40);
  if (!world) return;
  if (mouseX || mouseY) world.move(mouseX, mouseY);
  world.advance(deltaTime / 1000);
  fill("white");
  for (const ball of world.balls) circle(ball.x, ball.y, 2 * ball.radius);
  fill("orange");
  for (const bat of world.bats) circle(bat.x, bat.y, 2 * bat.radius);
}
