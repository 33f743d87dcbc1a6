import type { DataSource, EntityManager } from 'typeorm';
import {
  declaredMethods,
  declaredScenario,
  INLINE_METHOD,
  type ScenarioClass,
} from '../../../decorators/scenario';
import type { Case, Search } from '../../model/case';
import { memo } from '../../model/memo';
import type { PlainInputs } from '../../model/plan';
import { toPlain } from '../../model/plain';
import { InputError, type Problem } from '../../model/problem';
import { readValues } from '../../model/state';
import type { Entities } from '../entities';
import { attempt } from '../entities/findings';
import type { ValidatorSwitches } from '../entities/validator-switches';
import { inferTypes, type Translatable } from './input-types';
import { ScenarioInputs } from './inputs';
import { loadOutcome } from './outcome';
import { caseName, recordPaths, runnableOf, type Runnable } from './paths';
import { countWithTypeOrm } from './builder';
import { translate, type Translation } from './translate';
import type { Context, Solution } from './translate/context';
import { concrete } from './translate/values';
import type { Recording } from './written';
import type { Plain } from '../../model/domain';
import { located } from '../typing';
import { decode, encode, type InlineCase } from './inline';
import { describe } from './describe';

/**
 * Runs a search as the application would: the user's own find options or QueryBuilder, through
 * TypeORM. `inputs` are the case's, captured ones included; relative times are read against the clock.
 */
export type Probe = (manager: EntityManager, inputs: PlainInputs) => Promise<{ count: number; sql: string }>;

/** A case of a scenario class, and the ways back from its solution to the application's values. */
export interface ScenarioCase {
  readonly method: string;
  readonly case: Case;
  readonly probes: ReadonlyMap<Search, Probe>;
  input(inputs: PlainInputs): object;
  outcome(manager: EntityManager, inputs: PlainInputs): Promise<unknown>;
}

export interface ScenarioReading {
  readonly cases: readonly ScenarioCase[];
  readonly mistakes: readonly Problem[];
  readonly warnings: readonly Problem[];
  /** For a case that stands beside its test: its paths as the plan records them. */
  readonly recorded?: readonly Plain[];
}

interface RecordedPath {
  readonly method: Pick<Runnable, 'title' | 'name' | 'kind' | 'place'>;
  readonly recording: Recording;
}

interface Path extends RecordedPath {
  readonly translation: Translation;
}

function caseOf(
  { method, recording, translation }: Path,
  scenarioInputs: ScenarioInputs,
  asFirstRead: Case['asFirstRead'],
): ScenarioCase {
  const { title, kind, place } = method;
  const { branches, returned } = recording;
  const { context, inputs, steps, lookups, unsupported } = translation;
  const solution = (solved: PlainInputs): Solution => {
    const now = BigInt(Date.now());
    return { values: readValues(solved, inputs, now), now };
  };
  const probes = [...lookups].map(([search, lookup]): [Search, Probe] => [
    search,
    async (manager, solved) => {
      const values = solution(solved);
      return countWithTypeOrm(manager, lookup, (written) => concrete(context, written, values));
    },
  ]);
  return {
    method: method.name,
    case: {
      name: caseName(method, recording),
      inputs,
      steps,
      ...(kind === 'flow' && { path: { flow: title, branches } }),
      ...(kind === 'flow' && returned !== undefined && { outcome: describe(returned) }),
      ...(unsupported && { unsupported }),
      place,
      asFirstRead,
    },
    probes: new Map(probes),
    input: (solved) => {
      const { values } = solution(solved);
      return scenarioInputs.instance(context.variables, ({ field }) =>
        toPlain(values.get(field.name) ?? null, field.domain),
      );
    },
    outcome: async (manager, solved) => loadOutcome(manager, context, returned, solution(solved)),
  };
}

/** The validators that were left out of the path's inputs. */
function inputWarnings({ context }: Translation): Problem[] {
  return [...context.variables.values()].flatMap(({ property, field }) => property.warningsFor(field));
}

function classMistake(scenario: ScenarioClass): Problem | undefined {
  const [declared, [method]] = [declaredScenario(scenario), declaredMethods(scenario)];
  if (!declared)
    return {
      place: method?.place,
      cause: `${scenario.name} is not a scenario`,
      fix: 'Mark the class with @Scenario().',
    };
  if (!method)
    return {
      place: declared.place,
      cause: `${scenario.name} has no cases`,
      fix: 'Mark a method with @Case() or @Flow().',
    };
  if (!('input' in declared) || typeof declared.input === 'function') return undefined;
  const fix = 'Declare the input class first, and import it with no cycle and not as a type.';
  return { place: declared.place, cause: `The input of ${scenario.name} is not a class`, fix };
}

type Given = Pick<Context, 'dataSource' | 'entities'>;

/** Runs `read`, and adds its mistakes to the list instead of throwing them. */
function collecting<Item>(mistakes: Problem[], read: () => Item[]): Item[] {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    for (const problem of error.problems) mistakes.push(problem);
    return [];
  }
}

function translatePaths(recorded: readonly RecordedPath[], inputs: ScenarioInputs, given: Given): Path[] {
  const declared = inputs.variables();
  const translations = inferTypes(
    recorded.map(({ method, recording }): Translatable => {
      const again: Translatable['again'] = (variables) =>
        translate(recording, { ...given, variables: new Map(variables) }, method.place);
      return { translation: again(declared), again };
    }),
  );
  return recorded.map((each, at) => ({ ...each, translation: translations[at] as Translation }));
}

function readPaths(
  record: (mistakes: Problem[]) => RecordedPath[],
  inputs: ScenarioInputs,
  given: Given,
  isInline: boolean,
): ScenarioReading {
  const mistakes: Problem[] = [];
  // A case beside its test is a flow only if it branches. Otherwise having no state would make it a dead path.
  const recorded = record(mistakes).map(({ method, recording }): RecordedPath => ({
    method: isInline && recording.branches.length === 0 ? { ...method, kind: 'case' } : method,
    recording,
  }));
  const paths = collecting(mistakes, () => translatePaths(recorded, inputs, given));
  mistakes.push(...paths.flatMap(({ translation }) => translation.mistakes));
  const firstPaths = memo(
    (own: ScenarioInputs) => attempt(() => translatePaths(recorded, own.asFirstRead(), given)) ?? [],
  );
  const encoded = (): Plain[] =>
    paths.map(({ method, recording, translation }) =>
      located(method.place, () => encode(recording, translation.context)),
    );
  return {
    cases: paths.map((path, at) => caseOf(path, inputs, () => firstPaths(inputs)[at]?.translation)),
    recorded: isInline && mistakes.length === 0 ? collecting(mistakes, encoded) : undefined,
    mistakes,
    warnings: paths.flatMap(({ translation }) => [...translation.warnings, ...inputWarnings(translation)]),
  };
}

/** Runs a scenario's methods, and reads each path as a case. The SQL parser must be loaded. */
export function readScenario(
  scenario: ScenarioClass,
  dataSource: DataSource,
  entities: Entities,
  validators: ValidatorSwitches = true,
): ScenarioReading {
  const wrong = classMistake(scenario);
  if (wrong) return { cases: [], mistakes: [wrong], warnings: [] };
  const { input, place, inline = false } = declaredScenario(scenario) ?? {};
  const inputs = new ScenarioInputs(input, { switches: [validators], usedAt: place });
  const record = (mistakes: Problem[]): RecordedPath[] =>
    declaredMethods(scenario).flatMap((declared) => {
      const method = runnableOf(scenario, declared, { dataSource, inputs });
      return collecting(mistakes, () => recordPaths(method).map((recording) => ({ method, recording })));
    });
  return readPaths(record, inputs, { dataSource, entities }, inline);
}

/**
 * Reads an inline case from the plan's recording. If the entities have changed under it, it has no cases until its
 * test runs again. A mistake would keep every other test from bringing the plan up to date.
 */
export function readRecorded(
  { title, file, paths }: InlineCase,
  dataSource: DataSource,
  entities: Entities,
): ScenarioReading {
  const place = { file };
  const method = { title, name: INLINE_METHOD, kind: 'flow', place } as const;
  const record = (mistakes: Problem[]): RecordedPath[] =>
    collecting(mistakes, () => paths.map((path) => ({ method, recording: decode(path, dataSource, place) })));
  const reading = readPaths(
    record,
    new ScenarioInputs(undefined, { switches: [] }),
    { dataSource, entities },
    true,
  );
  const [mistake] = reading.mistakes;
  if (!mistake) return reading;
  const cause = `The plan's recording of "${title}" no longer suits the entities: ${mistake.cause}`;
  return { cases: [], mistakes: [], warnings: [{ place, cause, fix: 'Run its test to record it again.' }] };
}
