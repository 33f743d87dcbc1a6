import type { QueryRunner } from 'typeorm';
import { casesByName, isNested, type Case, type Guard, type Search, type Step } from '../model/case';
import { requiredHits } from '../model/demands';
import { evaluatorOf } from '../model/evaluate/expression';
import { countIsRight, demandHolds } from '../model/evaluate/steps';
import { nodes, typeOf, type ColumnRef } from '../model/expression';
import type { Group, PlacedCase } from '../model/plan';
import { InputError, type Problem } from '../model/problem';
import type { Reading } from '../model/reading';
import { columnOf, tableOf } from '../model/schema';
import { readValues, type Inputs } from '../model/state';
import type { Suite } from '../read/suite';
import { select } from '../dialects/syntax';
import { Disagreement, rejection } from './disagreement';
import { mappingOf } from './mapping';
import { Renderer, Unrenderable, type RenderContext, type Statement } from './render';
import { repairsOf } from './repair/memory';
import { readZones } from './time-zones';

const MOST_SHOWN = 20;

interface CaseContext extends RenderContext {
  readonly suite: Suite;
  readonly placed: PlacedCase;
  readonly inputs: Inputs;
  readonly reading: Reading;
}

interface StepFailure {
  readonly what: string;
  readonly sql?: string;
}

async function run(
  runner: QueryRunner,
  { sql, parameters }: Statement,
): Promise<{ count: number; sql: string }> {
  const [row] = await select<{ hits: unknown }>(runner, sql, parameters);
  return {
    count: Number(row?.hits),
    sql: parameters.length > 0 ? `${sql} -- ${JSON.stringify(parameters)}` : sql,
  };
}

async function searchFailure(search: Search, context: CaseContext): Promise<StepFailure | undefined> {
  const { runner, suite, inputs, reading } = context;
  const probe = suite.probes.get(search);
  const { op, value } = search.count;
  const wanted = evaluatorOf(value)({ rows: new Map(), inputs, reading });
  const rendered = (): ReturnType<typeof run> => {
    // A join can have far more hits than anyone has time to count.
    const isOpen =
      search.query.from.length > 1 && op.startsWith('>') && typeof wanted === 'bigint' && wanted >= 0n;
    return run(
      runner,
      new Renderer(context, inputs, search).count(search.query, isOpen ? wanted + 1n : undefined),
    );
  };
  const { count, sql } = await (probe ? probe(runner.manager, context.placed.inputs) : rendered());
  if (countIsRight(search, count, inputs, reading)) return undefined;
  const shown =
    wanted !== null && typeof wanted === 'object'
      ? Number(wanted.numerator) / Number(wanted.denominator)
      : wanted;
  return { what: `needs a count ${op} ${shown} for ${search.text}, and the database counts ${count}`, sql };
}

/** A guard is the application's own test. The database is no judge of its text or of its exact quotients. */
async function guardFailure(guard: Guard, context: CaseContext): Promise<StepFailure | undefined> {
  const what = `needs ${guard.text}, which does not hold`;
  const isPortable =
    isNested(guard) ||
    nodes(guard.condition).every(
      (node) =>
        !['string', 'opaque'].includes(typeOf(node).kind) && !(node.kind === 'arithmetic' && node.op === '/'),
    );
  if (!isPortable)
    return demandHolds(guard, new Map(), context.inputs, context.reading) ? undefined : { what };
  const { count, sql } = await run(
    context.runner,
    new Renderer(context, context.inputs, guard).test(guard.condition),
  );
  return count === 1 ? undefined : { what, sql };
}

/** The search for a found row with its set values and the fields that later steps were solved for, where SQL can compare them. */
function foundRowOf(search: Search, { model }: Suite): Step | undefined {
  const isComparable = ({ column }: { column: ColumnRef }): boolean => {
    const table = search.query.from.find(({ alias }) => alias === column.alias)?.table ?? '';
    const { domain } = columnOf(tableOf(model.schema, table), column.column);
    return domain.kind !== 'opaque' && !(domain.kind === 'number' && domain.approximate);
  };
  const [captures, set] = [search.captures?.filter(isComparable), search.set?.filter(isComparable)];
  if (!captures?.length && !set?.length) return undefined;
  return requiredHits({ ...search, captures, set, text: `the row found by ${search.text}` });
}

/** The plan has been checked by the evaluator, which has the last word on what this database cannot be asked. */
function unlessUnrenderable(error: unknown): undefined {
  if (!(error instanceof Unrenderable)) throw error;
}

async function stepFailure(step: Step, context: CaseContext): Promise<StepFailure | undefined> {
  if (step.kind === 'guard') return guardFailure(step, context).catch(unlessUnrenderable);
  const fault = await searchFailure(step, context).catch(unlessUnrenderable);
  const found = foundRowOf(step, context.suite);
  return fault ?? (found && stepFailure(found, context));
}

async function caseProblem({ name, steps, place }: Case, context: CaseContext): Promise<Problem | undefined> {
  const title = `Case ${JSON.stringify(name)}`;
  for (const step of steps) {
    const where = step.place ?? place;
    const fault = await stepFailure(step, context).catch(rejection(`${step.text} in ${title}`, where));
    if (fault) return { place: where, cause: `${title} ${fault.what}.`, fix: fault.sql };
  }
  return undefined;
}

/**
 * Runs every step of the group's cases on the database, which must hold its state. `group` has its times
 * resolved against `now`. Throws `Disagreement` with the case, the SQL and both counts.
 */
export async function verifyGroup(
  runner: QueryRunner,
  suite: Suite,
  group: Group,
  now = BigInt(Date.now()),
): Promise<void> {
  const context = {
    runner,
    suite,
    schema: suite.model.schema,
    now,
    mapping: await mappingOf(runner, suite),
    zones: await readZones(runner, suite),
  };
  const reading = { now, dialect: suite.model.dialect, mode: 'strict' } as const;
  const problems: Problem[] = [];
  for (const placed of group.cases) {
    const each = casesByName(suite.model).get(placed.name);
    if (!each)
      throw new InputError([
        { cause: `The plan has a case "${placed.name}" that no longer exists.`, fix: 'Solve again.' },
      ]);
    const inputs = readValues(placed.inputs, each.inputs, now);
    const problem = await caseProblem(each, { ...context, placed, inputs, reading });
    if (!problem) continue;
    const rejected = repairsOf(suite).get(group.id)?.lost.get(each.name);
    if (problems.push(problem, ...(rejected?.problems ?? [])) >= MOST_SHOWN) break;
  }
  if (problems.length > 0) throw new Disagreement(problems);
}
