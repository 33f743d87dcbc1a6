import { sourcesOf, type Input, type Step } from '../../model/case';
import { integer, type Comparison, type Constant } from '../../model/expression';
import type { Problem } from '../../model/problem';
import type { SqlDialect } from '../../dialects/portable';
import { collapseWhitespace } from '../../model/text';
import { countStep, readCondition, readSelect, Unsupported, type SqlScope } from '../sql';
import { didYouMean, findName } from '../suggest';
import { inputRef, mistake } from '../typing';
import { COUNT, type StepJson } from './shape';
import { readPortably } from './spellings';
import type { Spot } from './spot';
import type { Tables } from './tables';

/** What the SQL of one case or flow can name. */
export interface Context extends Tables {
  readonly dialect: SqlDialect | undefined;
  /** Whether its file has `tables`. */
  readonly hasTables: boolean;
  readonly inputs: ReadonlyMap<string, Input>;
}

/** A step, or why it cannot be modelled. */
export type ReadStep = Step | { readonly kind: 'unsupported'; readonly problem: Problem };

const SPELLINGS: Readonly<Record<string, Comparison>> = { '==': '=', '<>': '!=' };

function readCount(count: string | number): { op: Comparison; value: Constant } {
  const [, op = '=', value = '0'] = COUNT.exec(String(count)) ?? [];
  return { op: SPELLINGS[op] ?? (op as Comparison), value: integer(BigInt(value)) };
}

function parameterOf({ inputs }: Context): SqlScope['parameter'] {
  return (name) => {
    const input = inputs.get(findName(name, inputs) ?? name);
    if (!input)
      throw mistake(
        `There is no input "${name}"`,
        didYouMean(name, inputs.keys()) ?? 'Declare it under "inputs".',
      );
    return inputRef(input);
  };
}

function unlessBlocked(step: Step, { blocked }: Context): ReadStep {
  const [problem] = [...sourcesOf(step).values()].flatMap(({ table }) => blocked.get(table) ?? []);
  return problem ? { kind: 'unsupported', problem } : step;
}

function readGuard(text: string, context: Context, { place }: Spot): ReadStep {
  const column = (path: readonly string[]): never => {
    const name = path.join('.');
    const fix = context.inputs.has(name)
      ? `Write the input as :${name}.`
      : 'Test columns in a search, and put strings in single quotes.';
    throw mistake(`A guard can only test inputs, and "${name}" is written as a column`, fix);
  };
  const condition = readCondition(text, {
    dialect: context.dialect,
    schema: context.schema,
    place,
    column,
    parameter: parameterOf(context),
  });
  return unlessBlocked({ kind: 'guard', condition, text, written: collapseWhitespace(text), place }, context);
}

function readSearch(text: string, wanted: string | number, context: Context, { place }: Spot): ReadStep {
  const { schema, dialect } = context;
  const selection = readSelect(text, { schema, dialect, place, parameter: parameterOf(context) });
  const count = readCount(wanted);
  const written = [collapseWhitespace(text), count.op, count.value.value];
  const step = countStep(selection, count);
  const shown = step.kind === 'search' ? text : `the count of ${text} is ${count.op} ${count.value.value}`;
  return unlessBlocked({ ...step, text: shown, written, place }, context);
}

function attempt(spot: Spot, context: Context, read: (context: Context, spot: Spot) => ReadStep): ReadStep[] {
  const inDialect = (dialect: SqlDialect | undefined): ReadStep => read({ ...context, dialect }, spot);
  try {
    return (
      spot.attempt(() => [
        context.hasTables ? readPortably(context.dialect, inDialect) : read(context, spot),
      ]) ?? []
    );
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    return [{ kind: 'unsupported', problem: error.problem }];
  }
}

/** The guard and the search of a step or an edge, as far as it has them. */
export function readSteps({ guard, search, count }: StepJson, context: Context, spot: Spot): ReadStep[] {
  if (search !== undefined && count === undefined)
    spot.report('A search needs a "count"', 'Add one, such as "count": ">= 1".');
  if (search === undefined && count !== undefined) spot.report('A count needs a "search"');
  return [
    ...(guard === undefined
      ? []
      : attempt(spot.at('guard'), context, (...where) => readGuard(guard, ...where))),
    ...(search === undefined
      ? []
      : attempt(spot.at('search'), context, (...where) => readSearch(search, count ?? 0, ...where))),
  ];
}
