import { analyze, readsColumn } from '../analyze/analyze';
import { bearsOn, meetsConditionalValidators, tablesReachedBy } from '../analyze/relevance';
import { listAssumptions, withAssumptions, type AnyRule } from '../model/assumptions';
import type { Case, Model } from '../model/case';
import { withoutConditionalValidators } from '../model/conditional';
import { groupBy } from '../model/memo';
import type { Group, Plan } from '../model/plan';
import type { Separation, Table } from '../model/schema';
import { byName } from '../plan/finish';
import { timeLimits, type Solve, type SolveOptions } from '../plan/make-plan';

export function hasAssumptions({ schema }: Model): boolean {
  return [...schema.values()].some(({ assumed }) => assumed !== undefined);
}

const isSeparation = (rule: AnyRule): rule is Separation => 'compared' in rule;

/** A model of these cases, in which the chosen assumptions hold as rules. */
export function assuming(
  model: Model,
  cases: readonly Case[],
  holds: (rule: AnyRule) => boolean = () => true,
): Model {
  const read = analyze({ steps: cases.flatMap(({ steps }) => steps) });
  const isRead = (table: string, column: string): boolean => readsColumn(read, table, column);
  // Values that no case reads can be moved apart when the state is written, which takes no extra rows.
  const isNeeded = (rule: AnyRule, { name }: Table): boolean =>
    !isSeparation(rule) || rule.compared.some((column) => isRead(name, column));
  const tables = [...model.schema.values()].map((table) =>
    withAssumptions(table, (rule) => holds(rule) && isNeeded(rule, table)),
  );
  return { ...model, cases, schema: new Map(tables.map((table) => [table.name, table])) };
}

function assumptionsFor(each: Case, { schema }: Model, onlyBearing: boolean): AnyRule[] {
  return tablesReachedBy(each, schema).flatMap((table) =>
    listAssumptions(table.assumed).filter((rule) => !onlyBearing || bearsOn(each, table)(rule)),
  );
}

/** The plan with new outcomes for some of its unsolved cases. Their groups keep the ids that they had before. */
function merged(plan: Plan, part: Plan, cases: readonly Case[], previous: Plan | undefined): Plan {
  const groups = [...plan.groups];
  const formerId = ({ cases: [placed] }: Group): number | undefined =>
    previous?.groups.find((group) => group.cases.some(({ name }) => name === placed?.name))?.id;
  for (const group of part.groups) {
    const [taken, id] = [groups.map((each) => each.id), formerId(group)];
    const reserved = previous?.groups.map((each) => each.id) ?? [];
    groups.push({
      ...group,
      id: id === undefined || taken.includes(id) ? Math.max(0, ...taken, ...reserved) + 1 : id,
    });
  }
  const others = plan.unsolved.filter(({ name }) => !cases.some((each) => each.name === name));
  const alone = part.groups.flatMap(({ cases: placed }) => placed.map(({ name }) => name));
  return {
    ...plan,
    groups,
    unsolved: [...others, ...part.unsolved].sort(byName),
    lowerBound: Math.max(plan.lowerBound, part.lowerBound),
    perCaseRows: plan.perCaseRows + part.perCaseRows,
    cutShort: plan.cutShort || part.cutShort,
    basis: alone.length === 0 ? plan.basis : undefined,
  };
}

/** Gives each case a state of its own, in the time that is left. */
function forRetry(options: SolveOptions, timeLimit: number | undefined): SolveOptions {
  return {
    ...options,
    strategy: 'per-case',
    boundary: false,
    previous: undefined,
    onProgress: undefined,
    timeLimit,
  };
}

/** Solves with every validator, and then solves each infeasible case again without those that may not apply. */
export async function solveWithValidators(model: Model, options: SolveOptions, solve: Solve): Promise<Plan> {
  const timeLeft = timeLimits(options);
  const plan = await solve(model, options);
  const infeasible = new Set(
    plan.unsolved.filter(({ reason }) => reason === 'infeasible').map(({ name }) => name),
  );
  const doubted = model.cases.filter(
    (each) => infeasible.has(each.name) && meetsConditionalValidators(each, model.schema),
  );
  if (doubted.length === 0) return plan;
  const { cases, ...relaxed } = withoutConditionalValidators({ ...model, cases: doubted });
  return merged(
    plan,
    await solve({ ...relaxed, cases }, forRetry(options, timeLeft())),
    cases,
    options.previous,
  );
}

/**
 * Solves with the tables' assumptions as rules, since rows that follow them are the likeliest to be accepted. A case
 * that then has no state is solved again without those that bear on it, and last with none, so only certain rules
 * prove it infeasible. If it has a state after all, it shares that with no other case, as the database may reject it.
 */
export async function solveWithAssumptions(model: Model, options: SolveOptions, solve: Solve): Promise<Plan> {
  const { previous } = options;
  const timeLeft = timeLimits(options);
  let plan = await solve(assuming(model, model.cases), options);
  const all = [...model.schema.values()].flatMap(({ assumed }) => listAssumptions(assumed));
  const dropped = new Map<Case, number>();

  for (const onlyBearing of [true, false]) {
    const failed = new Set(
      plan.unsolved.filter(({ reason }) => reason !== 'timeout').map(({ name }) => name),
    );
    const retries = model.cases
      .filter(({ name, unsupported }) => failed.has(name) && !unsupported)
      .map((each) => ({ each, rules: assumptionsFor(each, model, onlyBearing) }))
      .filter(({ each, rules }) => rules.length > (dropped.get(each) ?? 0));
    for (const alike of groupBy(retries, ({ rules }) =>
      rules.map((rule) => all.indexOf(rule)).join(),
    ).values()) {
      const cases = alike.map(({ each }) => each);
      const rules = new Set(alike.flatMap((retry) => retry.rules));
      for (const each of cases) dropped.set(each, rules.size);
      const part = await solve(
        assuming(model, cases, (rule) => !rules.has(rule)),
        forRetry(options, timeLeft()),
      );
      plan = merged(plan, part, cases, previous);
    }
  }
  return plan;
}
