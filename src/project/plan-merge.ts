import { planDocument, type PlanDocument } from './plan-format';

/** Git's markers: our lines, the common ancestor's if `merge.conflictStyle` asks for them, and their lines. */
const CONFLICT = /^<{7}(?: .*)?\r?\n([^]*?)(?:^\|{7}(?: .*)?\r?\n[^]*?)?^={7}\r?\n([^]*?)^>{7}(?: .*)?$/gm;

/**
 * What can be saved of a plan with merge conflicts: one side's states, and both sides' inline cases. The other side's
 * cases are then solved as new ones. Undefined if neither side can be read.
 */
export function withoutConflicts(text: string): PlanDocument | undefined {
  const { parse } = require('jsonc-parser') as typeof import('jsonc-parser');
  // The lines that git merged by itself may leave either side with a comma too many or too few.
  const sides = ['$1', '$2'].flatMap(
    (side) => planDocument.safeParse(parse(text.replace(CONFLICT, side))).data ?? [],
  );
  return sides[0] && { ...sides[0], inline: sides.flatMap(({ inline = [] }) => inline) };
}

/** A merge that git makes without conflicts can still list a case or a group twice. The first of each stays. */
export function withoutRepeats(document: PlanDocument): {
  document: PlanDocument;
  repeated: string | undefined;
} {
  const seen = new Set<string>();
  let repeated: string | undefined;
  const isFirst = (what: string): boolean => {
    if (seen.has(what)) repeated ??= what;
    return seen.size < seen.add(what).size;
  };
  const firstCases = <Each extends { name: string }>(cases: readonly Each[]): Each[] =>
    cases.filter(({ name }) => isFirst(`the case ${JSON.stringify(name)}`));
  const groups = document.groups
    .filter(({ id }) => isFirst(`group ${id}`))
    .map((group) => ({ ...group, cases: firstCases(group.cases) }));
  const unsolved = firstCases(document.unsolved);
  const inline = document.inline?.filter(({ title }) => isFirst(`the recording of ${JSON.stringify(title)}`));
  return { document: { ...document, groups, unsolved, inline }, repeated };
}
