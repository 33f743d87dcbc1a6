import { withQuery, type Search, type Step } from '../model/case';
import { demandsOf } from '../model/demands';
import { and, conjuncts, inputsOf, rewrite, type Expr } from '../model/expression';
import type { Semantics } from '../model/semantics';

/** The guards that concern only the search's found row, as conditions on its columns. */
function guardsOn({ captures = [] }: Search, steps: readonly Step[]): Expr[] {
  const columns = new Map(captures.map(({ input, column }) => [input, column]));
  return steps
    .flatMap((step) => (step.kind === 'guard' ? conjuncts(step.condition) : []))
    .filter((each) => inputsOf(each).size > 0 && [...inputsOf(each)].every((name) => columns.has(name)))
    .map((each) => rewrite(each, (node) => (node.kind === 'input' && columns.get(node.name)) || node));
}

/**
 * The steps' demands. What guards say of a found row is repeated in the search for that row, where it
 * shows which cases can share a row and which cannot share a state.
 */
export function demandsOfAll(steps: readonly Step[], dialect: Semantics | undefined): Step[] {
  return steps.flatMap((step) => {
    const [own, found, ...rest] = demandsOf(step, dialect);
    const guards = step.kind === 'search' ? guardsOn(step, steps) : [];
    const narrowed =
      found?.kind === 'search' ? withQuery(found, { where: and([found.query.where, ...guards]) }) : found;
    return [own, guards.length > 0 ? narrowed : found, ...rest].filter((each) => each !== undefined);
  });
}
