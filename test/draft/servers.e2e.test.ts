import { expect } from 'chai';
import { createScratch, describeDialects, type Scratch } from '../support/databases';
import { succeeded, useProjects } from '../support/project';
import { HELPDESK } from './helpdesk';

const SERVICE = `
import { LessThan, type EntityManager } from 'typeorm';
import { Status, Ticket } from './entities';

export async function closeIfBrief(manager: EntityManager, id: number) {
  const { affected } = await manager.update(Ticket, { id, minutes: LessThan(5) }, { status: Status.Closed });
  if (!affected) await manager.createQueryBuilder().delete().from(Ticket).execute();
  return affected ? 'closed' : 'cleared';
}
`;

describeDialects(
  'draft on a database that has rows',
  (dialect) => {
    const create = useProjects();
    let scratch: Scratch;

    before(async () => (scratch = await createScratch(dialect)));
    after(() => scratch.drop());

    it('reaches both branches, and leaves the rows as they were', async () => {
      const project = create({ ...HELPDESK, 'src/close.ts': SERVICE }).link('pg', 'mysql2');
      project.env = { DATABASE_URL: (scratch.options as { url: string }).url };
      succeeded(await project.draft('src/close.ts', '--out', 'first'));
      const database = await scratch.open({ entities: [], synchronize: false });
      const openedAt = database.driver.escape('openedAt');
      await database.query(`INSERT INTO ticket (subject, ${openedAt}) VALUES ('real', '2020-01-01')`);
      const before = await database.query('SELECT * FROM ticket');

      project.edit('src/close.ts', /closeIfBrief/, 'finish');
      const { stdout } = succeeded(await project.draft('src/close.ts', '--out', 'first'));
      expect(stdout).to.contain('finish: 5 of 5 branches reached');
      expect(await database.query('SELECT * FROM ticket'))
        .to.have.length(1)
        .and.deep.equal(before);
    }).timeout(300_000);
  },
  ['postgres', 'mysql'],
);
