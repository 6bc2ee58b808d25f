// A bot in JavaScript. Copy this folder into bots/. One line of JSON in, one line of JSON out.
let points = 350;

function decide(position) {
  const keep = position.keeps[0]; // The keep with most points. The referee has scored them all.
  const wanted = keep.dice_left >= 4 ? 3 * points : points;
  const enough = position.last_turn ? keep.would_lead : keep.total >= wanted;
  return { keep: 0, bank: enough && keep.can_bank };
}

// Only rules with `take_over: true` make offers.
function takeOver(offer) {
  return offer.dice_left >= 4;
}

async function main() {
  const { createInterface } = await import("node:readline");
  for await (const line of createInterface({ input: process.stdin })) {
    const message = JSON.parse(line);
    if (message.type === "start") {
      points = message.params.points ?? points;
      console.log(JSON.stringify({ ready: true, take_over: true }));
    } else if (message.type === "decide") {
      console.log(JSON.stringify({ moves: message.positions.map(decide) }));
    } else if (message.type === "offers") {
      console.log(JSON.stringify({ take_over: message.offers.map(takeOver) }));
    }
  }
}

main();
