import { Option, type Command } from 'commander';
import type { Group, Plan } from '../model/plan';
import { chooseGroup, findCase, type GroupSelector } from '../project/choose';
import { ensurePlan } from '../project/ensure-plan';
import { isJson } from '../project/files';
import { suiteOf, type Project } from '../project/project';
import { asShown, resultOf } from '../project/result';
import { replaceFile } from '../project/write-file';
import type { Suite } from '../read/suite';
import { printData, say } from '../terminal/output';
import { describeUnsolved, summarize } from './summary';
import { EXIT } from './exit';
import { filesArgument, projectCommand, wholeNumber, withProject, type Flags } from './options';
import { checkReplaceable } from './output';

interface ExportFlags extends Flags, GroupSelector {
  readonly format?: 'sql' | 'json';
  readonly json?: boolean;
  readonly output?: string;
}

/** How an export opens, as SQL or as JSON. */
const OPENING = /^(?:-- Group \d+\. Its cases|\{\s*"id":\s*\d+,\s*"rows":)/;

async function acceptedGroup(suite: Suite, chosen: Group): Promise<Group> {
  const { exportGroup } = require('../database/export') as typeof import('../database/export');
  const { group, untried } = await exportGroup(suite, chosen);
  if (untried !== undefined) say(untried);
  return group;
}

async function asSql(project: Project, chosen: Group): Promise<string> {
  const { exportSql } = require('../database/export') as typeof import('../database/export');
  const { sql, group, untried } = await exportSql(suiteOf(project), chosen);
  if (untried !== undefined) say(untried);
  // As JSON, no name or input can hold the line break that would end its comment.
  const cases = group.cases.map(
    (each) => `-- ${JSON.stringify(each.name)}: ${JSON.stringify(asShown(each, project.model).inputs)}`,
  );
  return [`-- Group ${group.id}. Its cases and their inputs:`, ...cases, sql].join('\n');
}

async function asJson({ model, suite }: Project, plan: Plan, chosen: Group): Promise<string> {
  const group = suite ? await acceptedGroup(suite, chosen) : chosen;
  return JSON.stringify(resultOf({ ...plan, groups: [group] }, model).states[0], undefined, 2);
}

async function exportState(project: Project, flags: ExportFlags): Promise<void> {
  const { model } = project;
  if (flags.case !== undefined) findCase(flags.case, model);
  const plan = await ensurePlan(project, flags);
  const group = chooseGroup(plan, model, flags);
  if (!group) {
    const unsolved = plan.unsolved.find(({ name }) => name === flags.case);
    say(unsolved ? describeUnsolved(unsolved, plan, model) : summarize(plan, model));
    process.exitCode = EXIT.failed;
    return;
  }
  const text = flags.format === 'json' ? await asJson(project, plan, group) : await asSql(project, group);
  if (flags.output === undefined) return printData(text);
  replaceFile(flags.output, `${text}\n`, 'the export');
  say(`Wrote group ${group.id} to ${flags.output}.`);
}

export function registerExport(program: Command): void {
  filesArgument(projectCommand(program, 'export', "write a group's state as SQL or JSON"))
    .option('--case <name>', "this case's group (default: the first group)")
    .addOption(new Option('--group <id>', 'this group').argParser(wholeNumber(1)).conflicts('case'))
    .addOption(
      new Option('--format <name>', 'default: json for a .json output, otherwise sql').choices([
        'sql',
        'json',
      ]),
    )
    .addOption(new Option('--json', 'short for --format json').conflicts('format'))
    .option('-o, --output <file>', 'write to this file instead of stdout')
    .action((files: string[], flags: ExportFlags) => {
      const format = flags.format ?? (flags.json || isJson(flags.output ?? '') ? 'json' : 'sql');
      if (flags.output !== undefined)
        checkReplaceable(flags.output, 'an export', (text) => OPENING.test(text));
      const needs = format === 'sql' ? ({ database: 'read' } as const) : {};
      return withProject({ ...flags, files }, needs, (project) => exportState(project, { ...flags, format }));
    });
}
