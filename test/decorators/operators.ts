// `npm run typecheck` is this file's test: each expected error must occur, and no other.
import { And, Any, ArrayContains, Between, Equal, ILike, In, IsNull, JsonContains, LessThan } from 'typeorm';
import { LessThanOrEqual, Like, MoreThan, MoreThanOrEqual, Not, Or, Raw } from 'typeorm';
import type { Path } from '../../decorators/path';

enum Tier {
  Basic = 'basic',
  Gold = 'gold',
}

enum Rank {
  Low,
  High,
}

type State = 'draft' | 'sent' | 'paid';

class Invoice {
  id!: number;
  state!: State;
  previous!: State | null;
  stars!: 1 | 2 | 3;
  tier!: Tier;
  rank!: Rank;
  paid!: boolean;
  tags!: string[];
  data!: { plan: string };
  parent!: Invoice | null;
}

interface Request {
  state: State;
  tier: Tier;
  id: number;
}

export function right({ db, input, guard, when }: Path<Request>) {
  db.one(Invoice, { state: Not('draft'), previous: Not('paid'), stars: Not(2), paid: Not(true) });
  db.one(Invoice, { tier: Not(Tier.Gold), rank: Not(Rank.Low), parent: { state: Not('draft') } });
  db.one(Invoice, { state: Equal('draft'), previous: Not(Equal('paid')), stars: Between(1, 2) });
  db.one(Invoice, { state: MoreThan('draft'), previous: LessThan('sent'), stars: MoreThanOrEqual(2) });
  db.one(Invoice, { state: LessThanOrEqual('draft'), previous: Between('draft', 'sent') });
  db.one(Invoice, { state: In(['draft', 'sent']), previous: Not(In(['paid'])), tier: Any([Tier.Gold]) });
  db.one(Invoice, { state: Any(['draft', 'sent']), previous: Not(IsNull()), tier: Raw((name) => name) });
  db.one(Invoice, { state: Like('draft'), previous: ILike('paid') });
  db.one(Invoice, { state: And(Not('draft'), Not('sent')), previous: Or(IsNull(), Equal('paid')) });
  db.one(Invoice, {
    state: Not(input.state),
    previous: Or(Equal(input.state), IsNull()),
    tier: Not(input.tier),
  });
  db.one(Invoice, { tags: ArrayContains(['new']), data: JsonContains({ plan: 'free' }) });
  db.one(Invoice, [{ state: Not('draft') }, { stars: Not(1) }]);
  db.count(Invoice, { where: { state: Not('draft') } }, Not(2));
  db.query(Invoice, 'invoice')
    .where({ state: Not('draft') })
    .none();
  guard(input.state, Not('draft'));
  guard(db.one(Invoice).previous, Or(IsNull(), Not('draft')));
  when(input.tier, Not(Tier.Gold));
}

export function wrong({ db, input, guard }: Path<Request>) {
  // @ts-expect-error -- not a member of the union
  db.one(Invoice, { state: Not('lost') });
  // @ts-expect-error -- no such column
  db.one(Invoice, { state: Not('draft'), stat: Not('draft') });
  // @ts-expect-error -- a number for text
  db.one(Invoice, { state: Not(input.id) });
  // @ts-expect-error -- a number for text
  guard(input.state, Not(1));
}
