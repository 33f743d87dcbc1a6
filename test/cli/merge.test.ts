import { expect } from 'chai';
import { succeeded, useProjects } from '../support/project';

const TABLE = { columns: { id: { type: 'int', primary: true }, size: { type: 'int' } } };
const sized = (name: string, from: string, size: number) => ({
  cases: [{ name, steps: [{ search: `SELECT * FROM ${from} WHERE size = ${size}`, count: '= 1' }] }],
});

describe('a plan on two branches', () => {
  const create = useProjects();

  async function merged(theirTable: string) {
    const base = [sized('b', 'box', 1), sized('m', 'crate', 1), sized('y', 'box', 2)].flatMap(
      ({ cases }) => cases,
    );
    const project = create({
      'typeorm-scenarios.config.json': { scenarios: 'models/*.json' },
      'models/base.json': { tables: { box: TABLE, crate: TABLE }, cases: base },
    });
    const git = (...args: string[]) =>
      project.run('git', '-c', 'user.name=dev', '-c', 'user.email=dev@example.org', ...args);
    const commit = async () => {
      succeeded(await project.cli('solve'));
      succeeded(await git('add', 'models', 'seeds'));
      succeeded(await git('commit', '-m', 'Add a case'));
    };
    succeeded(await git('init', '-b', 'main'));
    await commit();
    succeeded(await git('checkout', '-b', 'other'));
    project.write({ 'models/theirs.json': sized('c', theirTable, 3) });
    await commit();
    succeeded(await git('checkout', 'main'));
    project.write({ 'models/ours.json': sized('n', 'box', 4) });
    await commit();
    return { project, merge: await git('merge', 'other') };
  }

  it('merges cleanly if they add rows to different tables', async () => {
    const { project, merge } = await merged('crate');
    succeeded(merge);
    succeeded(await project.cli('solve', '--check'));
  });

  it('is mended by solve if it conflicts', async () => {
    const { project, merge } = await merged('box');
    expect(merge.stdout).to.contain('CONFLICT');
    expect(succeeded(await project.cli('solve')).stderr).to.contain('it has merge conflicts');
    expect(succeeded(await project.cli('solve', '--check')).stderr).to.contain('5 cases in 1 state');
  });
});
