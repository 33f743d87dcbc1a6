import { declaredMethods, declaredScenario, type ScenarioClass } from '../../../decorators/scenario';
import { DECLARED_ENTITIES } from '../../typeorm/declared-metadata';
import { attempt } from '../entities/findings';
import { ScenarioInputs } from './inputs';
import { caseName, recordPaths, runnableOf } from './paths';

/**
 * The names of a method's cases, found without a database. Undefined if that cannot be done, as for a flow that
 * has a mistake or whose entities are not classes.
 */
export function pathNames(scenario: ScenarioClass, name: string): string[] | undefined {
  const declared = declaredMethods(scenario).find((each) => each.name === name);
  return attempt(() => {
    const { input, place } = declaredScenario(scenario) ?? {};
    const inputs = new ScenarioInputs(input, { switches: [true], usedAt: place });
    const method = declared && runnableOf(scenario, declared, { dataSource: DECLARED_ENTITIES, inputs });
    if (method?.kind === 'case') return [method.title];
    return method && recordPaths(method).map((recording) => caseName(method, recording));
  });
}
