import assert from "node:assert/strict";
import { type Respond, RoomAdapter } from "@band-ai/sdk";
import { Lab } from "@band-ai/sdk/testing";

class Counter extends RoomAdapter {
  join(): Respond {
    let count = 0; // `join` runs once per room, so `count` is per room.
    return (turn) => {
      count += 1;
      return `${turn.message.text} is number ${count}`;
    };
  }
}

const lab = await Lab.start();
try {
  const room = await lab.room(await lab.agent(new Counter()));
  assert.equal(await room.ask("This"), "This is number 1");
  assert.equal(await room.ask("That"), "That is number 2");
} finally {
  await lab.close();
}
