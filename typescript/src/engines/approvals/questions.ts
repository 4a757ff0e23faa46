/** Renders a coding agent's multiple-choice questions, and parses a user's answers. */

import * as texts from "../../generated/texts.js";
import { redact } from "../../protocol/redaction.js";

export interface Question {
  text: string;
  choices: readonly string[];
  allowsMultiple: boolean;
}

/** For each question, the selected choices, or a single free-text answer. */
export type Answers = string[][];

export function renderQuestions(
  questions: readonly Question[],
  id: string,
  timeoutSeconds: number,
) {
  const renderedQuestions = questions.map(({ text, choices, allowsMultiple }) => {
    const heading = allowsMultiple ? `${text} ${texts.QUESTION_MULTIPLE}` : text;
    return [heading, ...choices.map((choice, index) => `${index + 1}. ${choice}`)].join("\n");
  });
  return texts.questionRequest({
    id,
    questions: redact(renderedQuestions.join("\n\n")),
    seconds: timeoutSeconds,
  });
}

/** Parses one answer per question from `text`. Returns undefined if any is missing. */
export function parseAnswers(questions: readonly Question[], text: string): Answers | undefined {
  const lines = (questions.length === 1 ? [text] : text.split("\n")).filter((line) => line.trim());
  if (lines.length !== questions.length) return undefined;
  return questions.map((question, index) => parseAnswer(question, lines[index] as string));
}

function parseAnswer({ choices, allowsMultiple }: Question, line: string): string[] {
  const selectedChoices = (allowsMultiple ? line.split(",") : [line])
    .map((selection) => selection.trim().toLowerCase())
    .map(
      (token) =>
        choices.find((_, index) => token === `${index + 1}`) ??
        choices.find((choice) => token === choice.toLowerCase()),
    );
  return selectedChoices.every((choice) => choice !== undefined)
    ? [...new Set(selectedChoices)]
    : [line.trim()];
}
