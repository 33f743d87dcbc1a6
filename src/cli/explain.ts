import type { Command } from 'commander';
import { isDeadPath } from '../model/plan';
import { findCase } from '../project/choose';
import { ensurePlan } from '../project/ensure-plan';
import { readPlanFile } from '../project/plan-file';
import type { Project } from '../project/project';
import { chooseSettings } from '../project/settings';
import { locateEveryClass } from '../read/entities/places';
import { print } from '../terminal/output';
import { shellWord } from '../testing/failure';
import { EXIT } from './exit';
import { filesArgument, projectCommand, withProject, type Flags } from './options';

/** For the explanation, where no time limit is set. */
const DEFAULT_SECONDS = 60;

/** The command that gives the same state. Model files with tables of their own may have no database to seed. */
function reproduction(name: string, files: readonly string[], flags: Flags, { suite }: Project): string {
  const { dataSource, config, plan, envPath, strategy, seed, locale, boundary } = flags;
  const given = Object.entries({
    'data-source': dataSource,
    config,
    plan,
    'env-path': envPath,
    strategy,
    seed,
    locale,
  });
  const words = [
    ...(suite || dataSource !== undefined ? ['seed'] : ['export', '--json']),
    ...files,
    '--case',
    name,
    ...given.flatMap(([option, value]) => (value === undefined ? [] : [`--${option}`, String(value)])),
    ...(boundary === undefined ? [] : [boundary ? '--boundary' : '--no-boundary']),
  ];
  return `npx typeorm-scenarios ${words.map((word) => shellWord(word)).join(' ')}`;
}

async function explainCase(
  name: string,
  files: readonly string[],
  flags: Flags,
  project: Project,
): Promise<void> {
  const { explain } = require('../explain/explain') as typeof import('../explain/explain');
  const { model, config } = project;
  const each = findCase(name, model);
  const plan = await ensurePlan(project, flags);
  const { emitMzn, minizinc, solver, jobs = config.jobs, timeLimit = config.timeLimit } = flags;
  const seconds = timeLimit === undefined ? DEFAULT_SECONDS : timeLimit - process.uptime();
  const options = {
    strategy: chooseSettings(flags, config, readPlanFile(config.plan)?.settings).strategy,
    command: reproduction(name, files, flags, project),
    timeLimit: seconds * 1000,
    jobs,
    emitMzn,
    minizinc,
    solver,
  };
  for await (const lines of explain(each, plan, model, options)) print(lines.join('\n'));
  if (plan.unsolved.some((unsolved) => unsolved.name === name && !isDeadPath(unsolved, model)))
    process.exitCode = EXIT.failed;
}

export function registerExplain(program: Command): void {
  const summary = "show a case's conditions, inputs and rows, or why it has no state";
  filesArgument(
    projectCommand(program, 'explain', summary).argument('<case>', 'its name, as `list` shows it'),
  ).action((name: string, files: string[], flags: Flags) => {
    locateEveryClass();
    return withProject({ ...flags, files }, {}, (project) => explainCase(name, files, flags, project));
  });
}
