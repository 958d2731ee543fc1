const game = Carom.join({ room: "class", scene: "playground", name: "Ada" });

function setup() {
  createCanvas(800, 500);
  textAlign(CENTER, CENTER);
}

function draw() {
  background(20, 30, 40);
  if (!game.scene) return;
  const zoom = min(width / game.scene.size[0], height / game.scene.size[1]);
  scale(zoom);
  if (mouseX || mouseY) game.move(mouseX / zoom, mouseY / zoom);
  textSize(12 / zoom);
  fill("white");
  for (const ball of game.balls) circle(ball.x, ball.y, 2 * ball.radius);
  for (const bat of game.bats) {
    fill(bat.mine ? "orange" : "steelblue");
    circle(bat.x, bat.y, 2 * bat.radius);
    fill("white");
    text(bat.name, bat.x, bat.y);
  }
}
