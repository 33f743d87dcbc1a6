import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, utimesSync } from 'node:fs';
import { expect } from 'chai';
import { succeeded, useProjects } from '../support/project';

const tryLock = (then: string) =>
  `require(${JSON.stringify(require.resolve('../../dist/src/testing/lock.js'))}).tryLock('name').then(${then})`;

describe('a lock', () => {
  const create = useProjects();

  it('is held while its process lives, and taken over soon after that is killed', async () => {
    const project = create();
    project.env = { TMPDIR: project.root };
    const isFree = async () => {
      const lock = readdirSync(project.root).find((name) => name.endsWith('.lock')) ?? '';
      const past = new Date(Date.now() - 3000);
      utimesSync(project.path(lock), past, past);
      return succeeded(
        await project.node('-e', tryLock('(got) => console.log(String(!!got))')),
      ).stdout.trim();
    };
    const holding = tryLock('() => { console.log(); process.stdin.resume(); }');
    const holder = spawn(process.execPath, ['-e', holding], { env: project.env });
    await once(holder.stdout, 'data');
    const whileAlive = await isFree().finally(() => holder.kill('SIGKILL'));
    await once(holder, 'close');
    expect([whileAlive, await isFree()]).to.deep.equal(['false', 'true']);
  });
});
