import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { distinctProblems, InputError, type Problem } from '../model/problem';
import type { ProjectConfig } from '../project/config';
import { connectOnce } from '../project/connections';
import { blamingUnsetVariables } from '../project/environment';
import { isTypeScript, readText, shortPath } from '../project/files';
import { readProjectFacts } from '../project/init/project-facts';
import { findRunner } from '../project/init/runner';
import { exportsOf, loadDataSource } from '../project/modules';
import { readPlanFile } from '../project/plan-file';
import { configuredFiles } from '../project/sources';
import { rewriteModules } from '../project/typescript/hooks';
import { counted, print, say, sayProblems } from '../terminal/output';
import { releaseDatabases } from '../testing/databases';
import { Caller } from './call';
import { draftCases, pick, type DraftedCase } from './cases';
import { exportOf } from './code/imports';
import type { Spelling } from './code/terms';
import { asCommonJs } from './commonjs';
import { Confinement } from './confinement';
import { calendarWarnings, describeCoverage } from './coverage';
import { reachedByTests } from './existing';
import { Exploration, explore } from './explore';
import { stemOf, unusedName } from './names';
import { writeCases } from './output';
import { Program } from './program';
import { ServiceReader } from './services';
import type { DraftOptions, Session, Setting } from './session';
import { instrument, RUNTIME } from './trace/instrument';
import { Runtime } from './trace/runtime';
import { branchesAround, isBranchFeature } from './trace/sites';
import { Workbench } from './workbench';
import { capitalized } from '../model/text';

export interface Findings {
  /** The new ones. */
  readonly cases: readonly DraftedCase[];
  /** Time ran out while a branch was still being looked for. */
  readonly isUndecided: boolean;
}

function sourceFile(file: string): string {
  if (existsSync(file) && isTypeScript(file)) return realpathSync(file);
  const cause = existsSync(file) ? 'This is not a TypeScript file.' : 'There is no such file.';
  throw new InputError([{ place: { file }, cause, fix: "Name the file with the service's source." }]);
}

function spellingOf({ program, source: { value: dataSource } }: Session): Spelling {
  return {
    dataSource,
    enumMember({ entity, path }, value) {
      const importable = exportOf(dataSource.getMetadata(entity).target);
      return importable && program.enumMember(importable, path, value);
    },
  };
}

/** A new project gets near misses, since they let the drafted tests notice a faulty filter. */
function wantsBoundary(config: ProjectConfig): boolean {
  return config.boundary ?? readPlanFile(config.plan)?.settings.boundary ?? config.file === undefined;
}

/** Finds a case for each branch that the project's tests leave out, and says what is reached. */
async function findCases(
  byFile: ReadonlyMap<string, Exploration[]>,
  session: Session,
  setting: Setting,
  { timeLimit }: DraftOptions,
): Promise<Findings> {
  const { config, facts, workbench } = session;
  const explorations = [...byFile.values()].flat();
  // A default export has whatever name a test gives it, but its file is in the import.
  const names = explorations.flatMap(({ method: { exported } }) =>
    exported.name === 'default' ? stemOf(exported.file) : exported.name,
  );
  const testRuns = await reachedByTests(facts, names, workbench, (problem) =>
    sayProblems('warning', [problem]),
  );
  const tested = new Set(testRuns.flatMap((run) => [...run]));
  const tools = { workbench, caller: new Caller(workbench), spelling: setting.spelling };
  let runs = 0;
  const isFinished = await explore(explorations, tools, performance.now() + timeLimit * 1000, (more) => {
    for (const each of explorations) each.endIfTested(testRuns);
    const reached = new Set(explorations.flatMap((each) => [...each.reached]));
    const branches = branchesAround(reached);
    say(
      `Tried ${counted((runs += more), 'path')}, and reached ${branches.filter(({ feature }) => reached.has(feature)).length} of ${branches.length} branches.`,
    );
  });
  const taken = new Set(
    configuredFiles(config).flatMap((file) => readText(file).match(/(?<=\bclass )[\w$]+/g) ?? []),
  );
  const picked = explorations.flatMap((exploration) => {
    const { service, name } = exploration.method;
    const scenario = unusedName(
      service ? service.name + capitalized(name) : `${capitalized(name)}Scenario`,
      taken,
    );
    taken.add(scenario);
    const isTested = exploration.entry !== undefined && tested.has(exploration.entry);
    return pick(
      exploration,
      scenario,
      (feature) => !isTested || (isBranchFeature(feature) && !tested.has(feature)),
    );
  });
  if (picked.length > 0) say(`Testing ${counted(picked.length, 'case')} on fresh plans.`);
  const cases = await draftCases(picked, tools, setting, wantsBoundary(config));
  const covered = new Set([...tested, ...cases.flatMap(({ reached }) => [...reached])]);
  for (const each of explorations)
    print(
      describeCoverage(each, covered, cases.filter(({ exploration }) => exploration === each).length).join(
        '\n',
      ),
    );
  sayProblems('warning', calendarWarnings(explorations));
  const isCovered = ({ reached }: Exploration): boolean =>
    reached.size > 0 && branchesAround(reached).every(({ feature }) => covered.has(feature));
  return { cases, isUndecided: !isFinished && !explorations.every(isCovered) };
}

async function draftIn(
  files: readonly string[],
  factories: string | undefined,
  session: Session,
  options: DraftOptions,
): Promise<Findings> {
  const { facts, program, source, workbench } = session;
  const reader = new ServiceReader(program, source.value, factories);
  const byFile = new Map(
    files.map((file) => [file, reader.methodsIn(file).map((method) => new Exploration(method))]),
  );
  sayProblems('warning', [...workbench.suite.warnings, ...distinctProblems(reader.warnings)]);
  if ([...byFile.values()].flat().length === 0) {
    const problem = (file: string): Problem => ({
      place: { file: shortPath(file) },
      cause: 'It has nothing to draft.',
      fix: 'Export a function, or a class with a public method.',
    });
    throw new InputError(files.map(problem));
  }
  await workbench.hold();
  for (const file of factories === undefined ? files : [...files, factories]) await exportsOf(file);
  const setting = {
    runner: options.runner ?? findRunner(facts),
    dataSource: source,
    spelling: spellingOf(session),
  };
  const findings = await findCases(byFile, session, setting, options);
  const { cases } = findings;
  if (cases.length > 0 && !options.check) await writeCases(byFile, cases, session, setting, options);
  return findings;
}

/** Drafts scenarios and tests for the services in the files. */
export async function draft(
  given: readonly string[],
  config: ProjectConfig,
  options: DraftOptions,
): Promise<Findings> {
  const files = [...new Set(given.map(sourceFile))];
  const factories = options.factories === undefined ? undefined : sourceFile(options.factories);
  const facts = readProjectFacts();
  const program = new Program([
    ...files,
    ...[factories ?? [], isTypeScript(config.dataSource) ? config.dataSource : []].flat(),
  ]);
  const ours = new Set([
    ...configuredFiles(config),
    ...facts.tests.map((file) => resolve(file)),
    factories,
    config.dataSource,
  ]);
  Reflect.set(globalThis, RUNTIME, new Runtime());
  rewriteModules((compiled, file) => {
    const code = asCommonJs(program.ts, compiled, file);
    return ours.has(file) ? code : instrument(program.ts, code, file);
  });
  const confinement = new Confinement(options.allow ?? []);
  const source = await loadDataSource(config.dataSource, 'write');
  const connection = await blamingUnsetVariables(config.dataSource, () => connectOnce(source.value, 'write'));
  let workbench: Workbench | undefined;
  try {
    sayProblems('warning', connection.warnings);
    workbench = await Workbench.open(source.value, config, program.ts);
    confinement.close();
    return await draftIn(files, factories, { config, facts, program, source, workbench }, options);
  } finally {
    confinement.release();
    workbench?.removeFiles();
    await releaseDatabases().finally(() => connection.close());
  }
}
