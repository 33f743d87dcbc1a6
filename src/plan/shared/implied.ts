import { searchesOf, type Search } from '../../model/case';
import { conjuncts, inputsOf, type Expr } from '../../model/expression';
import { entry } from '../../model/memo';
import { keysOf, tableOf } from '../../model/schema';
import { countRange } from '../counts';
import type { Facts, NeedFact } from '../facts/facts';
import type { Goal, GoalPart } from '../goals';

/** The column that the condition looks up by an input. */
function lookupOf(condition: Expr): string | undefined {
  if (condition.kind !== 'compare' || condition.op !== '=') return undefined;
  const { left, right } = condition;
  return left.kind === 'column' && right.kind === 'input' ? left.column : undefined;
}

/** Whether any one row that meets the search's fixed conditions will do, given the right inputs. */
function takesAnyRow(search: Search, facts: Facts): boolean {
  const [source, joined] = search.query.from;
  const { least, most } = countRange(search);
  if (!source || joined || least !== 1) return false;
  const columns = conjuncts(search.query.where)
    .filter((each) => inputsOf(each).size > 0)
    .map(lookupOf);
  const isKey = keysOf(tableOf(facts.context.schema, source.table)).some(
    (key) => !key.where && key.columns.every((name) => columns.includes(name)),
  );
  return !columns.includes(undefined) && (most === Infinity || isKey);
}

/** Tracks the rows that goals bring to one state, to tell which other goals those rows will serve too. */
export class Supply {
  private readonly needs = new Map<string, Set<NeedFact>>();

  constructor(private readonly facts: Facts) {}

  add(goal: Goal): void {
    for (const fact of this.facts.of(goal))
      if (fact.kind === 'need') entry(this.needs, fact.table, () => new Set()).add(fact);
  }

  /** Whether the part is a lookup that is all but sure to find one of the rows. */
  serves(part: GoalPart): boolean {
    const [search, another] = searchesOf(part.steps);
    if (!search || another || part.steps.length > 1 || !takesAnyRow(search, this.facts)) return false;
    const [need] = this.facts.needs(search, 1);
    return !!need && [...(this.needs.get(need.table) ?? [])].some((each) => this.facts.isWithin(each, need));
  }
}
