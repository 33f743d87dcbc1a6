import { Option, type Command } from 'commander';
import { InputError } from '../model/problem';
import { ensurePlan } from '../project/ensure-plan';
import { shortPath } from '../project/files';
import { RUNNERS, type RunnerName } from '../project/init/runner';
import { say, sayProblems } from '../terminal/output';
import { describeUnsolved } from './summary';
import { withProject } from './options';

interface InitFlags {
  readonly dataSource?: string;
  readonly runner?: RunnerName;
  readonly envPath?: string;
}

const SCRIPT = 'seed:scenarios';

/** The files are worth having even if the database is not running yet. */
async function solveFirstPlan(dataSource: string): Promise<void> {
  try {
    await withProject({ files: [], dataSource }, {}, async (project) => {
      const plan = await ensurePlan(project, {});
      for (const each of plan.unsolved) say(describeUnsolved(each, plan, project.model));
    });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    sayProblems('warning', error.problems);
    say('There is no plan yet. Once that is mended, run `npx typeorm-scenarios solve`.');
  }
}

async function init(flags: InitFlags): Promise<void> {
  const { scaffold } = require('../project/init/scaffold') as typeof import('../project/init/scaffold');
  const { addScript, createFile } =
    require('../project/init/write') as typeof import('../project/init/write');
  const { files, testCommand, dataSourceFile = '' } = await scaffold(flags);
  for (const [path, text] of files) {
    say(createFile(path, text) ? `Created ${shortPath(path)}.` : `Kept ${shortPath(path)}, which exists.`);
  }
  const added = addScript(SCRIPT, 'typeorm-scenarios seed');
  say(added ? `Added the script ${SCRIPT} to package.json.` : `Kept the script ${SCRIPT}, which exists.`);
  if (testCommand === undefined) return say('The project has scenarios already, so none was added.');
  await solveFirstPlan(dataSourceFile);
  say(`\nCheck that ${shortPath(dataSourceFile)} names a database meant for tests.`);
  say(`Run the first test:\n  ${testCommand}\nSeed its state:\n  npm run ${SCRIPT}`);
}

export function registerInit(program: Command): void {
  program
    .command('init')
    .description('add a config, a first scenario and its test; overwrites nothing')
    .option('-d, --data-source <file>', 'the module that exports the DataSource (default: searched for)')
    .option(
      '--env-path <file>',
      "environment variables for it (default: the file that the project's scripts load)",
    )
    .addOption(new Option('--runner <name>', "the test runner (default: the project's)").choices(RUNNERS))
    .action(init);
}
