import { readFileSync } from 'node:fs';
import { join } from 'node:path';

interface CaseJson {
  readonly name: string;
  readonly steps: readonly { readonly search?: string; readonly count?: string }[];
}

export interface ModelJson {
  readonly tables: Readonly<Record<string, unknown>>;
  readonly cases: readonly CaseJson[];
}

/** The table that the generated models tie all their others to. */
const HUB = 'account';

export function modelPath(name: string): string {
  return join(__dirname, `../test/models/${name}.json`);
}

export function readModel(name: string): ModelJson {
  return JSON.parse(readFileSync(modelPath(name), 'utf8')) as ModelJson;
}

/** Copies of the model that share its hub table, each with other tables of its own. */
export function multiplied(model: ModelJson, times: number): ModelJson {
  const names = new RegExp(`\\b(${Object.keys(model.tables).join('|')})\\b`, 'g');
  const copies = Array.from({ length: times }, (_, at) => {
    const text = JSON.stringify(model).replace(names, (name) => (name === HUB ? name : `${name}_${at}`));
    const { tables, cases } = JSON.parse(text) as ModelJson;
    return { tables, cases: cases.map((each) => ({ ...each, name: `${each.name}_${at}` })) };
  });
  return {
    tables: Object.fromEntries(copies.flatMap(({ tables }) => Object.entries(tables))),
    cases: copies.flatMap(({ cases }) => cases),
  };
}

export function withCountsDivided({ tables, cases }: ModelJson, divisor: number): ModelJson {
  const divide = (count: string): string => String(Math.round(Number(count) / divisor));
  return {
    tables,
    cases: cases.map((each) => ({
      ...each,
      steps: each.steps.map((step) => ({ ...step, count: step.count?.replace(/\d+/, divide) })),
    })),
  };
}

/** One case asks for one more row in its last search. */
export function withCountRaised({ tables, cases }: ModelJson, at: number): ModelJson {
  const { name, steps, ...rest } = cases[at] as CaseJson;
  const count = steps.at(-1)?.count?.replace(/\d+/, (number) => String(Number(number) + 1));
  return {
    tables,
    cases: cases.with(at, { name, ...rest, steps: steps.with(-1, { ...steps.at(-1), count }) }),
  };
}

/** A flow that branches on each column of one row in turn. It has `2 ** branches` paths, and each needs its own row. */
export function flowOf(branches: number): object {
  const names = Array.from({ length: branches }, (_, at) => `c${at}`);
  const columns = Object.fromEntries(names.map((name) => [name, { type: 'int', min: 0 }]));
  const edges = names.flatMap((name, at) =>
    Object.entries({ high: '>', low: '<=' }).map(([side, op]) => ({
      id: `${name} ${side}`,
      from: `n${at}`,
      to: `n${at + 1}`,
      search: `SELECT * FROM item WHERE id = :id AND ${name} ${op} 10`,
      count: '= 1',
    })),
  );
  return {
    tables: { item: { columns: { id: { type: 'int', min: 1, primary: true }, ...columns } } },
    flows: [{ name: 'check', inputs: { id: { type: 'int' } }, start: 'n0', edges }],
  };
}

/** So many invoices of one team, with no two of the same amount: what `db.many` with an order asks for. */
export function listOf(length: number): object {
  const [id, cents] = [
    { type: 'int', min: 1 },
    { type: 'int', min: 0 },
  ];
  const tables = {
    team: { columns: { id: { ...id, primary: true } } },
    invoice: { columns: { id: { ...id, primary: true }, team: { ...id, references: 'team.id' }, cents } },
  };
  const steps = ['*', 'DISTINCT cents'].map((what) => ({
    search: `SELECT ${what} FROM invoice WHERE team = :team`,
    count: `= ${length}`,
  }));
  return { tables, cases: [{ name: 'list', inputs: { team: id }, steps }] };
}
