import { expect } from 'chai';
import {
  Column,
  DeleteDateColumn,
  Entity,
  ManyToOne,
  PrimaryGeneratedColumn,
  UpdateDateColumn,
} from 'typeorm';
import { assertMatches, watchWrites } from '../../src/testing/assert';
import { describeDatabases } from '../support/databases';

@Entity({ orderBy: { price: 'ASC' } })
class Item {
  @PrimaryGeneratedColumn() id!: number;
  @Column('decimal', { precision: 6, scale: 2, default: 0 }) price!: string;
  @Column({ select: false, default: 'none' }) secret!: string;
  @Column('simple-json', { nullable: true }) notes!: object;
  @ManyToOne(() => Item) parent!: Item;
  @UpdateDateColumn() editedAt!: Date;
  @DeleteDateColumn() deletedAt!: Date;
}

describe('assertMatches', () => {
  it('allows more properties, and pairs the items of a Set in any order', () => {
    assertMatches({ list: [{ a: 1, b: 2 }, { a: 1 }], more: 1 }, { list: new Set([{ a: 1 }, { b: 2 }]) });
    assertMatches([new Date(5), 3], [new Date(5), (value: number) => value > 2]);
    assertMatches(new Set(['a', 'b']), new Set(['b', 'a']));
    assertMatches(new Map([[1, { a: 1, b: 2 }]]), new Set([[1, { a: 1 }]]));
  });

  it('fails for another value, order or length, and shows both sides', () => {
    for (const expected of [[2, 1], [1], [1, '2'], new Set([1, 1]), { length: 3 }])
      expect(() => assertMatches([1, 2], expected)).to.throw('The value is:\n[ 1, 2 ]\nExpected:');
  });
});

describeDatabases('watchWrites', { entities: [Item] }, (database) => {
  it('holds for all that was written, and for nothing less or else', async () => {
    const { dataSource } = database;
    const items = dataSource.getRepository(Item);
    const [same, hidden, gone] = (await items.save([{}, {}, {}])).map(({ id }) => id);
    const assertWrites = await watchWrites(dataSource, [Item]);
    await items.update(same!, { secret: 'none' });
    await assertWrites({});

    await items.softDelete(hidden!);
    await items.delete(gone!);
    await items.insert({ price: '1.5', secret: 'key', notes: { a: 1, b: 2 }, parent: { id: same } });
    const added = { price: 1.5, secret: 'key', notes: { b: 2 }, parent: { id: same } };
    const all = {
      added: [added],
      changed: [
        { id: hidden, deletedAt: Boolean },
        { id: same, secret: 'none' },
      ],
      removed: [{ id: gone }],
    };
    await assertWrites({ Item: all });
    const failure = (expected: object) =>
      assertWrites({ Item: { ...all, ...expected } }).then(String, String);
    expect(await failure({ added: [{ ...added, price: 1.51 }] })).to.contain('rows of Item were added');
    expect(await failure({ changed: [{ id: same }] })).to.contain('rows of Item were changed');
    expect(await failure({ removed: undefined })).to.contain('rows of Item were removed');
    expect(await assertWrites({ Other: {} }).catch(String)).to.contain('Other is not watched');
  });
});
