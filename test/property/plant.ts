import { searchesOf, type Case, type Model } from '../../src/model/case';
import type { Plain } from '../../src/model/domain';
import { stateFault } from '../../src/model/evaluate/integrity';
import { caseFault } from '../../src/model/evaluate/steps';
import { INTEGER } from '../../src/model/expression';
import { fromPlain } from '../../src/model/plain';
import type { PlainInputs, PlainRows } from '../../src/model/plan';
import { columnOf, tableOf, type PlainRow, type Schema, type Table } from '../../src/model/schema';
import { readState, readValues, type State } from '../../src/model/state';
import type { CaseJson, StepJson } from '../../src/read/model-file/shape';
import { modelOf } from '../read/model-file/support';
import { dialectNamed } from '../support/dialects';
import type { Draft, DraftCase, DraftStep } from './drafts';
import type { Tables } from './models';

export const NOW = BigInt(Date.parse('2024-03-01T12:00:00Z'));

export interface PlantedCase extends CaseJson {
  readonly steps: (StepJson & Pick<DraftStep, 'captures' | 'countsInput'>)[];
  /** It holds on the state at this position, with these inputs. */
  readonly solution: { readonly state: number; readonly inputs: PlainInputs };
}

/** A model with a known solution, as JSON, so that a failure can print it and a test can keep it. */
export interface Planted extends Pick<Draft, 'dialect' | 'collation' | 'tables'> {
  readonly kept?: PlainRows;
  readonly states: readonly PlainRows[];
  readonly cases: PlantedCase[];
}

function mapValues<From, To>(record: Readonly<Record<string, From>>, change: (value: From) => To) {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));
}

function mapTables(schema: Schema, change: (table: Table) => Table): Schema {
  return new Map([...schema].map(([name, table]) => [name, change(table)]));
}

/** The tables as a data source would give them, before a model file adds its checks. */
async function givenTables({ tables, dialect: name, collation = 'binary' }: Planted) {
  const dialect = dialectNamed(name);
  if (!dialect) return undefined;
  const bare: Tables = mapValues(tables, ({ columns }) => ({ columns }));
  const schema = mapTables((await modelOf({ tables: bare })).schema, (table) => {
    const columns = [...table.columns.values()].map((column) =>
      column.domain.kind === 'string' && !column.oneOf
        ? { ...column, domain: { ...column.domain, collation } }
        : column,
    );
    return { ...table, columns: new Map(columns.map((column) => [column.name, column])) };
  });
  return { schema, dialect };
}

/** Adds what only a scenario can say. Only a case's first step has any of it. */
function beyondModelFile(each: Case, { steps: [written] }: PlantedCase, schema: Schema): Case {
  const [first] = searchesOf(each.steps);
  if (!written?.search || !first || each.unsupported) return each;
  const table = tableOf(schema, /FROM (\w+)/.exec(written.search)?.[1] ?? '');
  const found = written.captures === undefined ? undefined : columnOf(table, written.captures);
  const search: typeof first = {
    ...first,
    ...(written.countsInput && {
      count: { op: first.count.op, value: { kind: 'input', name: 'n', type: INTEGER } },
    }),
    ...(found && {
      captures: [
        { input: 'found', column: { kind: 'column', alias: 'a0', column: found.name, type: found.domain } },
      ],
    }),
  };
  return {
    ...each,
    inputs: each.inputs.map((input) => (input.name === 'found' ? { ...input, captured: true } : input)),
    steps: [search, ...each.steps.slice(1)],
  };
}

/** The part that a model file can hold. */
export function modelFileOf({ tables, cases }: Planted) {
  return {
    tables,
    cases: cases.map(({ name, inputs, steps }) => ({
      name,
      inputs,
      steps: steps.map(({ guard, search, count }) => ({ guard, search, count })),
    })),
  };
}

export async function readPlanted(planted: Planted): Promise<Model> {
  const { schema, cases, dialect } = await modelOf(modelFileOf(planted), await givenTables(planted));
  const written = new Map(planted.cases.map((each) => [each.name, each]));
  return {
    dialect,
    schema: mapTables(schema, (table) => ({ ...table, kept: planted.kept?.[table.name] })),
    cases: cases.map((each) => beyondModelFile(each, written.get(each.name)!, schema)),
  };
}

/** Drops each row that breaks a rule, given the rows before it. */
function validRows(drawn: PlainRows, { schema, dialect }: Model): PlainRows {
  let rows: PlainRows = {};
  for (const [table, list] of Object.entries(drawn)) {
    for (const row of tableOf(schema, table).kept ? [] : list) {
      const more = { ...rows, [table]: [...(rows[table] ?? []), row] };
      if (stateFault(schema, readState(more, schema, NOW), { now: NOW, dialect }) === undefined) rows = more;
    }
  }
  return rows;
}

/** The conditions together, with each one as it is, negated, or tested for NULL. One of them is true of any row. */
function polarities(conditions: readonly string[]): string[] {
  return conditions
    .map((each) => [`(${each})`, `NOT (${each})`, `(${each}) IS NULL`])
    .reduce((sofar, next) => sofar.flatMap((left) => next.map((right) => `${left} AND ${right}`)));
}

/** Counts that hold for so many hits. Most are as tight as they can be. */
function countsFor(hits: number): string[] {
  const fewer = hits > 0 ? [`>= ${hits}`, `> ${hits - 1}`, `!= ${hits - 1}`, '>= 1'] : [];
  return [`= ${hits}`, `= ${hits}`, `<= ${hits}`, `< ${hits + 1}`, `!= ${hits + 1}`, ...fewer];
}

/** A search with more is left out. */
export const MOST_HITS = 12;

/** Fits a drawn case to a state, one step at a time. The evaluator says what holds. */
class Fitting {
  private steps: PlantedCase['steps'] = [];
  private values: PlainInputs;

  constructor(
    private readonly planted: Planted,
    private readonly draft: DraftCase,
    private readonly state: State,
  ) {
    this.values = draft.values;
  }

  async fit(name: string): Promise<PlantedCase | undefined> {
    for (const step of this.draft.steps) {
      const isFitted = step.from === undefined ? await this.fitGuard(step) : await this.fitSearch(step);
      if (!isFitted && this.steps.length === 0) return undefined;
    }
    return { ...this.caseWith(this.steps, this.values, this.draft.inputs), name };
  }

  private async fitGuard({ conditions }: DraftStep): Promise<boolean> {
    const [step] = await this.holding(polarities(conditions).map((guard) => ({ guard })));
    if (step) this.steps.push(step);
    return step !== undefined;
  }

  private async fitSearch({ conditions, from, choice, captures, countsInput }: DraftStep): Promise<boolean> {
    const searches = polarities(conditions).map((where) => `SELECT a0.id FROM ${from} WHERE ${where}`);
    const hitting = await this.holding(searches.map((search) => ({ search, count: '>= 1' })));
    // One search in four stays as it was drawn, and often hits nothing.
    const search = (choice % 4 === 0 && !captures ? undefined : hitting[0]?.search) ?? searches[0];
    const exact = Array.from({ length: MOST_HITS + 1 }, (_, count) => ({ search, count }));
    const [counted] = await this.holding(exact);
    if (!counted) return false;

    const counts = countsFor(counted.count);
    const count = counts[Math.floor(choice / 4) % counts.length] ?? '';
    const step = { search, count, captures, countsInput };
    if (this.steps.length === 0) return this.fitInputs(step);
    this.steps.push(step);
    return true;
  }

  /** Gives `n` and `found` the values with which the first step holds. */
  private async fitInputs(step: PlantedCase['steps'][number] & { count: string }): Promise<boolean> {
    const { planted, draft } = this;
    const rows: PlainRow[] = [planted.kept, planted.states[draft.state]].flatMap((each) =>
      Object.values(each ?? {}).flat(),
    );
    const n: Plain = Number(step.count.split(' ')[1]);
    const tries = (step.captures ? rows : [{}]).map((row: PlainRow) => ({
      ...draft.values,
      ...(step.countsInput && { n }),
      ...(step.captures && { found: row[step.captures] ?? null }),
    }));
    const model = await readPlanted({ ...planted, cases: [this.caseWith([step], {}, draft.inputs)] });
    const values = tries.find((each) => model.cases.every((read) => this.holds(read, each, model)));
    if (values) [this.steps, this.values] = [[step], values];
    return values !== undefined;
  }

  /** Those of the steps that hold with the inputs so far. */
  private async holding<Step extends StepJson>(steps: readonly Step[]): Promise<Step[]> {
    const inputs = Object.fromEntries(
      Object.entries(this.draft.inputs).filter(([name]) => name in this.values),
    );
    const cases = steps.map((step, at) => ({ ...this.caseWith([step], {}, inputs), name: `${at}` }));
    const model = await readPlanted({ ...this.planted, cases });
    return steps.filter((_, at) => this.holds(model.cases[at]!, this.values, model));
  }

  private holds(each: Case, values: PlainInputs, { dialect }: Model): boolean {
    if (each.unsupported) return false;
    const fits = each.inputs.every(
      ({ name, domain }) => fromPlain(values[name] ?? null, domain, NOW) !== undefined,
    );
    return (
      fits &&
      caseFault(each, this.state, readValues(values, each.inputs, NOW), { now: NOW, dialect }) === undefined
    );
  }

  private caseWith(
    steps: PlantedCase['steps'],
    values: PlainInputs,
    inputs: DraftCase['inputs'],
  ): PlantedCase {
    return { name: 'draft', inputs, steps, solution: { state: this.draft.state, inputs: values } };
  }
}

/** Makes the drawn states valid, and then the drawn cases true on them. */
export async function plant(draft: Draft): Promise<Planted> {
  const { dialect, collation, tables } = draft;
  const empty: Planted = { dialect, collation, tables, states: [], cases: [] };
  const kept = draft.keepsFirst
    ? { t0: validRows(draft.states[0] ?? {}, await readPlanted(empty)).t0 ?? [] }
    : undefined;
  const model = await readPlanted({ ...empty, kept });
  const planted = { ...empty, kept, states: draft.states.map((rows) => validRows(rows, model)) };
  const cases: PlantedCase[] = [];
  for (const [at, each] of draft.cases.entries()) {
    const state = readState(planted.states[each.state] ?? {}, model.schema, NOW);
    const fitted = await new Fitting(planted, each, state).fit(`case ${at}`);
    if (fitted) cases.push(fitted);
  }
  return { ...planted, cases };
}
