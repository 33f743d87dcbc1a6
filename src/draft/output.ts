import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { shortPath, slashed } from '../project/files';
import { testCommand, testPath } from '../project/init/runner';
import { seedsFolder } from '../project/init/scaffold';
import { configText, NEW_CONFIG } from '../project/init/templates';
import { createFile } from '../project/init/write';
import { configuredFiles } from '../project/sources';
import { say, sayProblems } from '../terminal/output';
import { shellWord } from '../testing/failure';
import { filesOf, type DraftedCase } from './cases';
import { Exploration } from './explore';
import { stemOf, unusedName } from './names';
import type { DraftOptions, Session, Setting } from './session';

interface Outputs {
  readonly scenarios: string;
  readonly tests: string;
}

/** Two paths that no file has, for the drafts of `source`. */
function outputsFor(source: string, folder: string, testAt: (name: string) => string): Outputs {
  const pathsOf = (name: string): Outputs => ({
    scenarios: join(folder, `${name}.scenario.ts`),
    tests: resolve(testAt(name)),
  });
  const isTaken = (name: string): boolean =>
    Object.values(pathsOf(name)).some((file: string) => existsSync(file));
  return pathsOf(unusedName(stemOf(source), { has: isTaken }, '-'));
}

interface Prettier {
  format(text: string, options: object): Promise<string>;
  resolveConfig(file: string): Promise<object | null>;
}

/** In the project's own style, if it has Prettier. */
async function formatted(file: string, text: string): Promise<string> {
  let prettier: Prettier;
  try {
    prettier = createRequire(file)('prettier') as Prettier;
  } catch {
    return text;
  }
  return prettier.format(text, {
    ...((await prettier.resolveConfig(file)) ?? { singleQuote: true, printWidth: 110 }),
    filepath: file,
  });
}

async function writeDraft(file: string, source: string, text: string): Promise<void> {
  const name = JSON.stringify(slashed(shortPath(source))).slice(1, -1);
  const header = `// Drafted from ${name}. It records what the code does today, right or wrong, and needs a review.\n`;
  createFile(file, await formatted(file, header + text));
}

export async function writeCases(
  byFile: ReadonlyMap<string, Exploration[]>,
  cases: readonly DraftedCase[],
  { config, facts, program }: Session,
  setting: Setting,
  { out }: DraftOptions,
): Promise<void> {
  const isNew = config.file === undefined && !existsSync(config.plan);
  const folder = out === undefined ? seedsFolder(config, facts) : resolve(out);
  const testAt = (name: string): string =>
    out === undefined ? testPath(facts, setting.runner, name) : join(out, `${name}.test.ts`);
  const written: Outputs[] = [];
  for (const [source, explorations] of byFile) {
    const own = cases.filter(({ exploration }) => explorations.includes(exploration));
    if (own.length === 0) continue;
    const [files, outputs] = [filesOf(own, setting), outputsFor(source, folder, testAt)];
    await writeDraft(outputs.scenarios, source, files.scenarios(outputs.scenarios));
    await writeDraft(outputs.tests, source, files.tests(outputs.tests, outputs.scenarios));
    say(`Created ${shortPath(outputs.scenarios)} and ${shortPath(outputs.tests)}.`);
    written.push(outputs);
  }
  const configured = configuredFiles(config);
  const isFound = written.every(({ scenarios }) => configured.includes(scenarios));
  if (isNew) {
    const paths = {
      dataSource: shortPath(config.dataSource),
      scenarios: `${isFound ? 'seeds' : shortPath(folder)}/**/*.scenario.ts`,
    };
    createFile(
      NEW_CONFIG,
      configText({
        ...paths,
        plan: isFound ? shortPath(config.plan) : join(shortPath(folder), 'plan.json'),
        ...(config.envPath && { envPath: shortPath(config.envPath) }),
      }),
    );
    say(`Created ${NEW_CONFIG}.`);
  } else if (!isFound) {
    sayProblems('warning', [
      {
        cause: `${shortPath(folder)} is not among the project's scenarios.`,
        fix: 'Add it to `scenarios` in the config.',
      },
    ]);
  }
  sayProblems('warning', program.errorsIn(written.flatMap(({ scenarios, tests }) => [scenarios, tests])));
  const tests = written.map((each) => shellWord(slashed(shortPath(each.tests)))).join(' ');
  say(`\nReview them, and run the tests:\n  ${testCommand(facts, setting.runner, tests)}`);
}
