import { Option, type Command } from 'commander';
import type { DataSource } from 'typeorm';
import { describeDatabase } from '../database/connection-error';
import { describeCounts } from '../database/refusal';
import { countRows } from '../model/plan';
import { chooseGroup, findCase, type GroupSelector } from '../project/choose';
import { loadOrSolvePlan } from '../project/ensure-plan';
import { suiteOf, type Project } from '../project/project';
import { asShown } from '../project/result';
import { counted, paint, print, say, sayProblems, withProgress } from '../terminal/output';
import { describeUnsolved, hasFailures, summarize } from './summary';
import { livesInMemory } from '../testing/workers/address';
import { EXIT } from './exit';
import { filesArgument, projectCommand, wholeNumber, withProject, type Flags } from './options';

interface SeedFlags extends Flags, GroupSelector {
  readonly reset?: boolean;
}

function describeReset({ options }: DataSource, discarded: ReadonlyMap<string, number>): string {
  const total = [...discarded.values()].reduce((sum, count) => sum + count, 0);
  const rows = `${counted(total, 'row')} that seed did not write`;
  return `Reset ${describeDatabase(options)}: deleted or changed ${rows}${total > 0 ? `, in ${describeCounts(discarded)}` : ''}.`;
}

async function seed(project: Project, flags: SeedFlags): Promise<void> {
  const { seedDatabase, seedingWarnings } = require('../database/seed') as typeof import('../database/seed');
  const { model, config } = project;
  if (flags.case !== undefined) findCase(flags.case, model);
  const { plan, save } = await loadOrSolvePlan(project, flags);
  const group = chooseGroup(plan, model, flags);
  const only = flags.case !== undefined || flags.group !== undefined;
  const unsolved = plan.unsolved.find(({ name }) => name === flags.case);
  if (!only) say(summarize(plan, model));
  if (unsolved) say(describeUnsolved(unsolved, plan, model));
  if (!group || (!only && hasFailures(plan, model))) process.exitCode = EXIT.failed;
  if (!group) {
    save();
    return;
  }

  const proved = only ? 1 : plan.groups.length;
  const suite = suiteOf(project);
  let discarded: ReadonlyMap<string, number> = new Map();
  let undoSave: (() => void) | undefined;
  const seeded = await withProgress('Proving groups', proved, (report) =>
    seedDatabase(suite, plan, {
      group,
      only,
      reset: flags.reset,
      listeners: config.listeners,
      onProgress: (progress) => report({ placed: progress.proved, total: progress.total }),
      // The plan and the state change together, or neither does.
      beforeCommit: () => void (undoSave = save()),
      onDiscarded: (counts) => void (discarded = counts),
    }),
  ).catch((error: unknown) => {
    undoSave?.();
    throw error;
  });
  if (flags.reset) say(describeReset(suite.dataSource, discarded));
  sayProblems('warning', await seedingWarnings(suite));
  if (livesInMemory(suite.dataSource)) {
    const cause = 'The database is in memory, so the seeded state ends with this command.';
    sayProblems('warning', [
      { cause, fix: 'Give the data source a file, or use `typeorm-scenarios export`.' },
    ]);
  }
  const state = `group ${group.id} (${counted(countRows(group), 'row')})`;
  say(paint('green', `Proved ${counted(proved, 'group')} on the database, and seeded ${state}. Inputs:`));
  for (const each of seeded.cases) {
    if ((flags.case ?? each.name) === each.name)
      print(`${each.name}: ${JSON.stringify(asShown(each, model).inputs)}`);
  }
}

export function registerSeed(program: Command): void {
  filesArgument(projectCommand(program, 'seed', 'prove each group on the database, then commit one'))
    .option('--case <name>', "prove and commit only this case's group")
    .addOption(
      new Option('--group <id>', 'prove and commit only this group')
        .argParser(wholeNumber(1))
        .conflicts('case'),
    )
    .option('--reset', 'also delete rows that this tool did not write')
    .action((files: string[], flags: SeedFlags) =>
      withProject({ ...flags, files }, { database: 'write' }, (project) => seed(project, flags)),
    );
}
