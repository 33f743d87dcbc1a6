import type { DataSource, EntityManager } from 'typeorm';
import type { ScenarioClass } from '../../decorators/scenario';
import type { Case, Model, Search } from '../model/case';
import { entry, groupBy, memo } from '../model/memo';
import type { PlacedCase } from '../model/plan';
import { describePlace, distinctProblems, InputError, type Problem } from '../model/problem';
import { readEntities, type Entities, type EntityOptions } from './entities';
import { EVERY_PROPERTY } from './entities/validator-switches';
import { readFilesOnEntities } from './entities-and-files';
import type { InlineCase } from './scenarios/inline';
import { readRecorded, readScenario, type Probe, type ScenarioCase, type ScenarioReading } from './scenarios';
import { didYouMean } from './suggest';

export type { Probe };

export interface SuiteSource extends EntityOptions {
  /** Connected. */
  readonly dataSource: DataSource;
  readonly scenarios: readonly ScenarioClass[];
  readonly modelFiles: readonly string[];
  /** Cases that stand beside their tests, as the plan records them. */
  readonly inline?: readonly InlineCase[];
  /** Those of a suite that was read with the same options and no model files. Its scenarios are not read again. */
  readonly entities?: Entities;
}

/** What a test is given. The public `Given` is this, typed for one case. */
export interface Loaded {
  readonly input: object;
  readonly rows: object;
  readonly outcome: unknown;
}

/** Everything that a project's entities, scenario classes and model files say. */
export interface Suite {
  readonly model: Model;
  readonly entities: Entities;
  readonly dataSource: DataSource;
  readonly warnings: readonly Problem[];
  /** By the searches in `model.cases`. Those of model files have none. */
  readonly probes: ReadonlyMap<Search, Probe>;
  /** The paths of each inline scenario, for the plan to record. */
  readonly recordings: ReadonlyMap<ScenarioClass, InlineCase['paths']>;
  /** The case of a `@Case` method, or the paths of a `@Flow`. Throws `InputError` for an unknown name. */
  casesOf(scenario: ScenarioClass, method: string): readonly Case[];
  /** The inputs as the application takes them. Pass a case of `atTime(group)`. */
  inputOf(placed: PlacedCase): object;
  /** Also loads the rows that the case returned. Its state must be in place. */
  load(manager: EntityManager, placed: PlacedCase): Promise<Loaded>;
}

const readingsOn = memo((_entities: Entities) => new Map<ScenarioClass, ScenarioReading>());

function duplicateNames(cases: readonly Case[]): Problem[] {
  return [...groupBy(cases, ({ name }) => name).values()].flatMap(([first, ...others]) =>
    others.map(({ name, path, place }) => ({
      place,
      cause: `There is already a case "${path?.flow ?? name}", at ${describePlace(first?.place ?? {})}`,
      fix: 'Rename one, or give its class another name with @Scenario({ name }).',
    })),
  );
}

function methodCases(
  scenario: ScenarioClass,
  method: string,
  known: ReadonlyMap<string, readonly ScenarioCase[]> | undefined,
): Case[] {
  const found = known?.get(method);
  if (found) return found.map((each) => each.case);
  const problem = known
    ? { cause: `${scenario.name} has no @Case or @Flow "${method}"`, fix: didYouMean(method, known.keys()) }
    : {
        cause: `${scenario.name} is not among the scenarios that were read`,
        fix: 'Export it from a scenario file.',
      };
  throw new InputError([problem]);
}

/** Reads entities, scenario classes and model files as one model. Throws `InputError` with every mistake. */
export async function readSuite(source: SuiteSource): Promise<Suite> {
  const { dataSource, scenarios, modelFiles } = source;
  const files = await readFilesOnEntities(
    modelFiles,
    source.entities ?? (await readEntities(dataSource, source)),
    dataSource,
  );
  const { entities } = files;
  const validators = source.columns?.[EVERY_PROPERTY]?.validators;
  const readings = new Map(
    [...new Set(scenarios)].map((each) => [
      each,
      entry(readingsOn(entities), each, () => readScenario(each, dataSource, entities, validators)),
    ]),
  );
  const all = [
    ...readings.values(),
    ...(source.inline ?? []).map((each) => readRecorded(each, dataSource, entities)),
  ];
  const written = all.flatMap(({ cases }) => cases);
  const mistakes = all.flatMap((reading) => reading.mistakes);
  const cases = [...written.map((each) => each.case), ...files.model.cases];
  const problems = distinctProblems([...mistakes, ...files.mistakes, ...duplicateNames(cases)]);
  if (problems.length > 0) throw new InputError(problems);

  const byName = new Map(written.map((each) => [each.case.name, each]));
  const byMethod = new Map(
    [...readings].map(([each, reading]) => [each, groupBy(reading.cases, ({ method }) => method)]),
  );
  const inputOf = ({ name, inputs }: PlacedCase): object => byName.get(name)?.input(inputs) ?? { ...inputs };
  return {
    model: { schema: files.model.schema, cases, dialect: entities.dialect },
    entities,
    dataSource,
    warnings: [...entities.warnings, ...distinctProblems(all.flatMap(({ warnings }) => warnings))],
    probes: new Map(written.flatMap(({ probes }) => [...probes])),
    recordings: new Map(
      [...readings].flatMap(([each, { recorded }]) => (recorded ? [[each, recorded]] : [])),
    ),
    casesOf: (scenario, method) => methodCases(scenario, method, byMethod.get(scenario)),
    inputOf,
    async load(manager, placed) {
      const outcome = await byName.get(placed.name)?.outcome(manager, placed.inputs);
      return { input: inputOf(placed), rows: typeof outcome === 'object' && outcome ? outcome : {}, outcome };
    },
  };
}
