import { expect } from 'chai';
import { EntitySchema } from 'typeorm';
import { Disagreement } from '../../src/database/disagreement';
import { commitGroup } from '../../src/database/seed';
import { describeDatabases } from '../support/databases';
import { failureOf, groupOf, suiteOf } from './support';

const Note = new EntitySchema<{ id: number; text: string | null }>({
  name: 'note',
  columns: { id: { type: 'int', primary: true }, text: { type: 'text', nullable: true } },
});

const TEXTS = [null, 'NULL', 'null', '', ' ', 'a,b', '{a}', '"', '\\', '\\"', '\\x00', "'", '\n'];
const NOTES = Array.from({ length: 3500 }, (_, at) => ({
  id: at + 1,
  text: TEXTS[at % TEXTS.length] ?? null,
}));

describeDatabases('rows in several batches', { entities: [Note] }, (database) => {
  const seed = async (note: typeof NOTES) =>
    commitGroup(await suiteOf(database.dataSource), groupOf({ note }));
  const stored = () => database.dataSource.getRepository(Note).find({ order: { id: 'ASC' } });

  for (const at of [1, 1500, NOTES.length - 1]) {
    it(`leaves nothing when the database rejects row ${at + 1}`, async () => {
      const error = await failureOf(seed(NOTES.with(at, { id: 1, text: 'again' })));
      expect(error).to.be.instanceOf(Disagreement);
      expect(error.message).to.match(/rejected the rows of note: .*(duplicate|unique)/i);
      expect(await stored()).to.deep.equal([]);
    });
  }

  it('keeps text that looks like the syntax of an array', async () => {
    await seed(NOTES);
    expect(await stored()).to.deep.equal(NOTES);
  });
});
