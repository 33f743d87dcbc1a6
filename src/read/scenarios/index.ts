import type { DataSource, EntityManager } from 'typeorm';
import { declaredMethods, declaredScenario, type ScenarioClass } from '../../../decorators/scenario';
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
import { countWithTypeOrm } from './probe';
import { translate, type Translation } from './translate';
import type { Solution } from './translate/context';
import { concrete } from './translate/values';
import type { Recording } from './written';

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
}

interface Path {
  readonly method: Runnable;
  readonly recording: Recording;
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

/** Runs a scenario's methods, and reads each path as a case. The SQL parser must be loaded. */
export function readScenario(
  scenario: ScenarioClass,
  dataSource: DataSource,
  entities: Entities,
  validators: ValidatorSwitches = true,
): ScenarioReading {
  const wrong = classMistake(scenario);
  if (wrong) return { cases: [], mistakes: [wrong], warnings: [] };
  const { input, place } = declaredScenario(scenario) ?? {};
  const inputs = new ScenarioInputs(input, { switches: [validators], usedAt: place });
  const mistakes: Problem[] = [];
  const collecting = <Item>(read: () => Item[]): Item[] => {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const problem of error.problems) mistakes.push(problem);
      return [];
    }
  };

  const recorded = declaredMethods(scenario).flatMap((declared) => {
    const method = runnableOf(scenario, declared, { dataSource, inputs });
    return collecting(() => recordPaths(method).map((recording) => ({ method, recording })));
  });
  const pathsWith = (given: ScenarioInputs): Path[] => {
    const declared = given.variables();
    const translations = inferTypes(
      recorded.map(({ method, recording }): Translatable => {
        const again: Translatable['again'] = (variables) =>
          translate(recording, { dataSource, entities, variables: new Map(variables) }, method.place);
        return { translation: again(declared), again };
      }),
    );
    return recorded.map((each, at) => ({ ...each, translation: translations[at] as Translation }));
  };
  const paths = collecting(() => pathsWith(inputs));
  const firstPaths = memo((given: ScenarioInputs) => attempt(() => pathsWith(given.asFirstRead())) ?? []);
  return {
    cases: paths.map((path, at) => caseOf(path, inputs, () => firstPaths(inputs)[at]?.translation)),
    mistakes: [...mistakes, ...paths.flatMap(({ translation }) => translation.mistakes)],
    warnings: paths.flatMap(({ translation }) => [...translation.warnings, ...inputWarnings(translation)]),
  };
}
