import { createServer, type AddressInfo } from 'node:net';
import { expect } from 'chai';
import { exited, REGISTER, succeeded, useProjects, type UserProject } from '../support/project';
import { HELPDESK } from './helpdesk';

const SERVICE = 'src/tickets.service.ts';

const RISKY = (port: number) => `
import { connect } from 'node:net';
import { DataSource } from 'typeorm';
import { Ticket } from './entities';

export interface Mailer { send(text: string): void }

export class Risky {
  constructor(private readonly dataSource: DataSource, private readonly mailer: Mailer) {}

  async remind(id: number) {
    if (!(await this.dataSource.manager.existsBy(Ticket, { id }))) return 'unknown';
    await new Promise((resolve, reject) => connect(${port}, '127.0.0.1').on('connect', resolve).on('error', reject));
    this.mailer.send('hello');
    return 'sent';
  }

  stop(isFatal: boolean) {
    if (isFatal) process.exit(3);
    return 'alive';
  }

  both = (a: number, b: number) => {
    const [isFirst, isSecond] = [a === 3, b === 4];
    a++;
    return isFirst && isSecond ? a : 0;
  };

  grade(points: number) {
    if (points > 10) return points < 5 ? 'impossible' : 'high';
    return 'low';
  }
}
`;

const FACTORIES = `
import type { DataSource } from 'typeorm';
import { Risky } from './src/risky';

export function createRisky(dataSource: DataSource) {
  return new Risky(dataSource, { send() {} });
}
`;

describe('draft', function () {
  this.timeout(300_000);
  const create = useProjects();

  describe('of a service in the style of NestJS', () => {
    let project: UserProject;
    let drafted: { stdout: string; stderr: string };
    const draft = (...flags: string[]) =>
      project.draft(SERVICE, '--out', 'seeds', '--runner', 'mocha', ...flags);
    const TESTS = 'seeds/tickets.service.test.ts';

    before(async () => {
      project = create(HELPDESK).link('@nestjs');
      drafted = succeeded(await draft());
    });

    it('reaches every branch, in files that compile', () => {
      const counts = [...drafted.stdout.matchAll(/^TicketsService\.\w+: (\d+) of (\d+) /gm)];
      expect(counts, drafted.stdout).to.have.length(4);
      for (const [, reached, all] of counts) expect(reached, drafted.stdout).to.equal(all);
      expect(drafted.stderr).not.to.contain('warning');
      expect(project.read('seeds/tickets.service.scenario.ts'))
        .to.contain('needs a review')
        .and.contain('Status.Closed')
        .and.contain('@Length(5, 40)');
    });

    it('writes tests that fail just where a threshold, a write or a message is changed, on another seed', async () => {
      const runTests = () => project.mocha('--require', REGISTER, '--timeout=60000', TESTS);
      project.edit('typeorm-scenarios.config.cjs', 'boundary: true', 'boundary: true, seed: 7');
      succeeded(await runTests());
      project
        .edit(SERVICE, 'minutes > 15', 'minutes >= 15')
        .edit(SERVICE, 'await this.tickets.save(ticket);', '')
        .edit(SERVICE, "'Busy'", "'Full'");
      const failed = (await runTests()).stdout.match(/(?<=^\s*\d+\) )Tickets\w+(?=\.)/gm);
      project.write(HELPDESK);
      expect([...new Set(failed)]).to.have.members([
        'TicketsServiceOpen',
        'TicketsServiceMove',
        'TicketsServiceBillable',
      ]);
    });

    it('finds a new branch with --check, and then drafts only that, beside the old files', async () => {
      const old = project.read(TESTS);
      project.edit(
        SERVICE,
        'switch (ticket.status)',
        "if (ticket.minutes > 600) return 'too large';\n    switch (ticket.status)",
      );
      expect(exited(1, await draft('--check')).stderr).to.contain('The tests lack 1 case.');
      expect(project.has('seeds/tickets.service-2.test.ts')).to.equal(false);
      succeeded(await draft());
      expect(project.read('seeds/tickets.service-2.test.ts').match(/test\(\w+, '\w+'/g)).to.deep.equal([
        "test(TicketsServiceMove2, 'tooLarge'",
      ]);
      expect(project.read(TESTS)).to.equal(old);
    });
  });

  describe('of code that leaves its bounds', () => {
    let connections = 0;
    const server = createServer((socket) => (connections++, socket.destroy()));
    let project: UserProject;
    const address = () => `127.0.0.1:${(server.address() as AddressInfo).port}`;

    before(async () => {
      await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
      project = create({
        ...HELPDESK,
        'src/risky.ts': RISKY((server.address() as AddressInfo).port),
        'factories.ts': FACTORIES,
      }).link();
    });
    after(() => server.close());

    it('shows the function that builds a service with other dependencies', async () => {
      const { stderr } = exited(2, await project.draft('src/risky.ts'));
      expect(stderr)
        .to.contain('src/risky.ts:8: Risky needs a Mailer')
        .and.contain('return new Risky(dataSource, /* a Mailer, or a stub */);');
    });

    it('refuses a connection, survives an exit, and says why each branch is left', async () => {
      const { stdout } = exited(
        1,
        await project.draft('src/risky.ts', '--factories', 'factories.ts', '--check'),
      );
      expect(connections).to.equal(0);
      expect(stdout).to.contain(`its connection to ${address()} was refused`);
      expect(stdout).to.contain('src/risky.ts:19: isFatal is never true: it called process.exit');
      expect(stdout).to.contain('src/risky.ts:30: points < 5 is never true: dead on');
      expect(stdout).to.contain('Risky.both: 5 of 5 branches reached');
    });

    it('connects where it is allowed to', async () => {
      const run = await project.draft(
        'src/risky.ts',
        '--factories',
        'factories.ts',
        '--check',
        '--allow',
        address(),
      );
      expect(exited(1, run).stdout).to.contain('Risky.remind: 4 of 4 branches reached');
      expect(connections).to.be.above(0);
    });

    it('names a module with a top-level await', async () => {
      project.write({ 'src/late.ts': 'await 0;\nexport const late = () => 1;' });
      expect(exited(2, await project.draft('src/late.ts')).stderr).to.contain(
        'late.ts: It has a top-level await',
      );
    });

    it('fails the check if time runs out before a branch is decided', async () => {
      project.write({ 'src/sign.ts': 'export const sign = (value: number) => (value < 0 ? -1 : 1);' });
      const { stderr } = exited(1, await project.draft('src/sign.ts', '--check', '--time-limit=0.000001'));
      expect(stderr).to.contain('Time ran out');
    });

    it('loses only the branches of a method that never ends', async () => {
      project.write({
        'src/spin.ts': 'export function spin(isEndless: boolean) {\n  while (isEndless);\n  return 1;\n}',
      });
      const { stdout } = exited(1, await project.draft('src/spin.ts', '--check'));
      expect(stdout).to.contain('spin: 2 of 3 branches reached').and.contain('it did not finish in time');
    });
  });
});
