// Mention parsing and autocompletion for a draft message.

const escapePattern = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const WORD_CHARACTER = "[\\p{L}\\p{N}_]";

/** Returns the members whose `@handle` or `@name` is in `text`, using the platform's rules. */
export function findMentionedMembers(text, members) {
  const membersByAlias = new Map([
    ...members.map((member) => [member.name.toLowerCase(), member]),
    ...members.map((member) => [member.handle, member]),
  ]);
  const aliases = [...membersByAlias.keys()].sort(
    (aliasA, aliasB) => aliasB.length - aliasA.length,
  );
  const aliasPattern = aliases.map(escapePattern).join("|");
  const pattern = new RegExp(
    `(?<!${WORD_CHARACTER})@(${aliasPattern})(?![/-]?${WORD_CHARACTER})`,
    "gu",
  );
  const mentionedMembers = [...text.toLowerCase().matchAll(pattern)].map(([, alias]) =>
    membersByAlias.get(alias),
  );
  return [...new Set(mentionedMembers)].filter(Boolean);
}

/** Returns the start index of the `@` token at the end of `text`, and the matching members. */
export function findCompletions(text, members) {
  const start = text.lastIndexOf("@");
  const prefix = text.slice(start + 1).toLowerCase();
  if (start < 0 || /[^\s(]/.test(text[start - 1] ?? "") || /\s/.test(prefix)) {
    return { start, matches: [] };
  }
  const getLowercaseName = (member) => member.name.toLowerCase();
  const prefixMatches = members.filter((member) => getLowercaseName(member).startsWith(prefix));
  const substringMatches = members.filter((member) =>
    `${getLowercaseName(member)} ${member.handle}`.includes(prefix),
  );
  return { start, matches: [...new Set([...prefixMatches, ...substringMatches])] };
}

/** Returns `@name` for `member`, or `@handle` if the name is ambiguous among `members`. */
export function formatMention(member, members) {
  const name = member.name.toLowerCase();
  const isAmbiguous = members.some(
    (otherMember) =>
      otherMember !== member && [otherMember.name.toLowerCase(), otherMember.handle].includes(name),
  );
  return `@${isAmbiguous ? member.handle : member.name}`;
}
