import { Option, type Command } from 'commander';
import type { DraftOptions } from '../draft/session';
import { RUNNERS } from '../project/init/runner';
import { configFor, type ProjectFlags } from '../project/project';
import { counted, say } from '../terminal/output';
import { EXIT } from './exit';
import { dataSourceOptions, seconds } from './options';

async function run(files: string[], flags: DraftOptions & Omit<ProjectFlags, 'files'>): Promise<void> {
  const { draft } = require('../draft') as typeof import('../draft');
  const { cases, isUndecided } = await draft(files, configFor(flags).config, flags);
  const isComplete = cases.length === 0 && !isUndecided;
  if (isComplete) say('There is no case to add.');
  if (isUndecided) say('Time ran out. A longer --time-limit may reach more branches.');
  if (flags.check && cases.length > 0)
    say(
      `The tests lack ${counted(cases.length, 'case')}. Run the command without --check to draft what is missing.`,
    );
  if (flags.check && !isComplete) process.exitCode = EXIT.failed;
}

export function registerDraft(program: Command): void {
  dataSourceOptions(program.command('draft'))
    .description("write scenarios and tests from a service's code; overwrites nothing")
    .argument('<files...>', 'TypeScript files that export services or functions')
    .option('--out <folder>', "where both files go (default: beside the project's scenarios and tests)")
    .addOption(new Option('--runner <name>', "the test runner (default: the project's)").choices(RUNNERS))
    .option('--factories <file>', 'exports createName(dataSource) for what cannot be built otherwise')
    .option(
      '--allow <address>',
      'let the code connect to this host or host:port; may be repeated',
      (address: string, others: string[] | undefined) => [...(others ?? []), address],
    )
    .option('--time-limit <seconds>', 'stop the search for more branches', seconds, 120)
    .option('--check', 'write nothing, and exit 1 if there is a case to draft')
    .action(run);
}
