import { expect, test } from "vitest";
import { truncateJson, truncateMiddle } from "../src/protocol/truncation.js";

/** Yields the same pseudorandom texts on every run. */
function* generateTexts(textCount: number): Generator<[text: string, limit: number]> {
  const alphabet = ["a", "é", "😀", "\n", '"', "𝒳"];
  let randomState = 1;
  const getRandomInteger = (upperBound: number) => {
    randomState = (randomState * 48271) % 2147483647;
    return randomState % upperBound;
  };
  for (let index = 0; index < textCount; index += 1) {
    const characters = Array.from(
      { length: getRandomInteger(900) },
      () => alphabet[getRandomInteger(alphabet.length)],
    );
    yield [characters.join(""), getRandomInteger(600)];
  }
}

test("truncation counts code points and never splits one", () => {
  for (const [text, limit] of generateTexts(300)) {
    const truncatedText = truncateMiddle(text, limit);
    if ([...text].length <= limit) expect(truncatedText).toBe(text);
    expect([...truncatedText].length).toBeLessThanOrEqual(limit);
    expect(truncatedText).not.toMatch(/\p{Surrogate}/u);
  }
});

test("a lone surrogate is replaced before JSON escaping", () => {
  expect(truncateJson({ args: ["half \ud83d"] }, "args", 100)).toBe('{"args":["half ?"]}');
});

test("truncated JSON fits the limit and parses", () => {
  for (const [text, extraLength] of generateTexts(100)) {
    const jsonText = truncateJson({ name: "x", args: [text, text] }, "args", 300 + extraLength);
    expect([...jsonText].length).toBeLessThanOrEqual(300 + extraLength);
    expect(JSON.parse(jsonText).name).toBe("x");
  }
});
