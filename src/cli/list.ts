import type { Command } from 'commander';
import { casesByName, type Model } from '../model/case';
import { isDeadPath, countRows, type Plan } from '../model/plan';
import { describePlace } from '../model/problem';
import { compareText } from '../model/text';
import { ensurePlan } from '../project/ensure-plan';
import { counted, paint, print } from '../terminal/output';
import { escapeName } from '../terminal/escapes';
import { hasFailures } from './summary';
import { EXIT } from './exit';
import { filesArgument, projectCommand, withProject, type Flags } from './options';

function listing({ groups, unsolved }: Plan, model: Model): string[] {
  const heading = (text: string): string => paint('bold', text, process.stdout);
  const line = (name: string, note = ''): string => {
    const place = describePlace(casesByName(model).get(name)?.place ?? {});
    return `  ${escapeName(name)}${note}  ${paint('dim', place, process.stdout)}`.trimEnd();
  };
  const grouped = groups.flatMap((group) => [
    heading(`Group ${group.id}: ${counted(group.cases.length, 'case')}, ${counted(countRows(group), 'row')}`),
    ...group.cases.map(({ name }) => line(name)).sort(compareText),
  ]);
  const others = unsolved.map((each) =>
    line(each.name, ` (${isDeadPath(each, model) ? 'dead path' : each.reason})`),
  );
  if (others.length === 0) return grouped;
  return [...grouped, heading(`No state: ${counted(others.length, 'case')}`), ...others.sort(compareText)];
}

export function registerList(program: Command): void {
  filesArgument(projectCommand(program, 'list', 'show the groups and their cases')).action(
    (files: string[], flags: Flags) =>
      withProject({ ...flags, files }, {}, async (project) => {
        const plan = await ensurePlan(project, flags);
        print(listing(plan, project.model).join('\n'));
        if (hasFailures(plan, project.model)) process.exitCode = EXIT.failed;
      }),
  );
}
