import type { Case, Model } from '../../src/model/case';
import type { Field, Value } from '../../src/model/domain';
import { stateFault } from '../../src/model/evaluate/integrity';
import { caseFault } from '../../src/model/evaluate/steps';
import type { Table } from '../../src/model/schema';
import type { Row, State } from '../../src/model/state';

const SETTING = { now: 0n };

function product<Item>(choices: readonly (readonly Item[])[]): Item[][] {
  return choices.reduce<Item[][]>(
    (sofar, items) => sofar.flatMap((some) => items.map((item) => [...some, item])),
    [[]],
  );
}

/** The only texts that are tried for a string. */
export const TEXTS = ['', 'a', 'A', 'ab', 'b'];

function valuesOf({ domain, oneOf: listed, nullable }: Field): Value[] {
  const oneOf = listed ?? (domain.kind === 'string' ? TEXTS : undefined);
  const [min, max] = 'min' in domain ? [domain.min, domain.max] : [0n, 1n];
  const step = 'step' in domain ? domain.step : 1n;
  const values =
    oneOf ?? Array.from({ length: Number((max - min) / step) + 1 }, (_, at) => min + BigInt(at) * step);
  return nullable ? [...values, null] : [...values];
}

function assignments(fields: readonly Field[]): Row[] {
  return product(fields.map((field) => valuesOf(field).map((value) => [field.name, value] as const))).map(
    (cells) => new Map(cells),
  );
}

/** Each id has no row, or any one row. */
function contents({ columns }: Table): Row[][] {
  const rows = assignments([...columns.values()]);
  const ids = [...new Set(rows.map((row) => row.get('id')))];
  return product(
    ids.map((id) => [[], ...rows.filter((row) => row.get('id') === id).map((row) => [row])]),
  ).map((each) => each.flat());
}

/** For every valid state, the cases that hold on it, as bits. */
function holdingSets({ schema, cases }: Model): Set<number> {
  const states = product(
    [...schema.values()].map((table) => contents(table).map((rows) => [table.name, rows] as const)),
  );
  const inputs = new Map(cases.map((each) => [each, assignments(each.inputs)]));
  const holds = (each: Case, state: State) =>
    inputs.get(each)?.some((given) => caseFault(each, state, given, SETTING) === undefined);
  const valid = states
    .map((tables) => new Map(tables))
    .filter((state) => stateFault(schema, state, SETTING) === undefined);
  return new Set(
    valid.map((state) => cases.reduce((bits, each, at) => bits | (holds(each, state) ? 1 << at : 0), 0)),
  );
}

function fewestToCover(wanted: number, sets: readonly number[]): number {
  let covered = new Set([0]);
  let states = 0;
  for (; !covered.has(wanted); states++)
    covered = new Set([...covered].flatMap((bits) => sets.map((set) => bits | set)));
  return states;
}

/** Tries every state of a model whose tables have an `id`, and only strings and tiny domains. */
export function bruteForce(model: Model) {
  const sets = [...holdingSets(model)];
  const feasible = sets.reduce((all, set) => all | set, 0);
  return {
    infeasible: model.cases.filter((_, at) => !(feasible & (1 << at))),
    fewest: fewestToCover(feasible, sets),
  };
}
