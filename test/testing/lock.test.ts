import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect } from 'chai';
import { succeeded, useProjects } from '../support/project';

const tryLock = (then: string) =>
  `require(${JSON.stringify(require.resolve('../../dist/src/testing/lock.js'))}).tryLock('name').then(${then})`;

const REPORT = tryLock('(got) => console.log(String(!!got))');
const fakeYear = (year: number) =>
  `require('node:test').mock.timers.enable({ now: new Date('${year}-01-01') });`;

describe('a lock', () => {
  const create = useProjects();

  it('is held while its process lives, whatever the fake clocks show, and is free once that is killed', async () => {
    const project = create();
    project.env = { TMPDIR: project.root };
    const isFree = async () => succeeded(await project.node('-e', fakeYear(2099) + REPORT)).stdout.trim();
    const holding = fakeYear(1999) + tryLock('() => { console.log(); process.stdin.resume(); }');
    const holder = spawn(process.execPath, ['-e', holding], { env: project.env });
    await once(holder.stdout, 'data');
    const whileAlive = await isFree().finally(() => holder.kill('SIGKILL'));
    await once(holder, 'close');
    expect([whileAlive, await isFree()]).to.deep.equal(['false', 'true']);
  });

  it('needs no entry for the user in the passwd file', async () => {
    const project = create();
    project.env = { TMPDIR: project.root };
    const noEntry = "require('node:os').userInfo = () => { throw new Error('ENOENT: uv_os_get_passwd'); };";
    expect(succeeded(await project.node('-e', noEntry + REPORT)).stdout.trim()).to.equal('true');
  });
});
