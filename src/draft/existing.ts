import { resolve } from 'node:path';
import type { Problem } from '../model/problem';
import { readText, shortPath } from '../project/files';
import type { ProjectFacts } from '../project/init/project-facts';
import { requireTypeScript } from '../project/typescript/hooks';
import { messageOf, type Workbench } from './workbench';
import { collectTests } from './written-tests';

/** Runs the project's scenario tests that mention one of `names`, and gives the features of each run. */
export async function reachedByTests(
  facts: ProjectFacts,
  names: readonly string[],
  workbench: Workbench,
  warn: (problem: Problem) => void,
): Promise<ReadonlySet<string>[]> {
  const isRelevant = (text: string): boolean =>
    text.includes('describeScenarios') && names.some((name) => text.includes(name));
  const reached: ReadonlySet<string>[] = [];
  for (const file of facts.tests.filter((each) => isRelevant(readText(each)))) {
    try {
      await workbench.hold();
      const tests = collectTests(() => requireTypeScript(resolve(file)));
      const trialsOf = await workbench.solve([...new Set(tests.map(({ scenario }) => scenario))], {});
      for (const { scenario, method, run } of tests)
        for (const trial of trialsOf(scenario, method))
          if ('run' in trial) reached.push((await trial.run(run)).trace.features);
    } catch (error) {
      warn({
        place: { file: shortPath(file) },
        cause: `Its tests cannot run without their runner, so their branches are drafted again: ${messageOf(error)}`,
      });
    }
  }
  return reached;
}
