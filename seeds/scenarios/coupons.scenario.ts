import { LessThan, LessThanOrEqual, Not } from 'typeorm';
import { Flow, Scenario, type Path } from 'typeorm-scenarios';
import { Coupon } from '../entities/coupon';
import { Order } from '../entities/order';
import { CouponRequest } from '../services/coupons';

@Scenario({ input: CouponRequest })
export class Redeem {
  @Flow()
  check({ input, db, when, now }: Path<CouponRequest>) {
    const coupon = db.findOne(Coupon, { code: input.code });
    if (!coupon) return 'unknown';
    if (when(coupon.expiresAt, LessThanOrEqual(now), 'expired')) return 'expired';
    if (when(input.basketCents, LessThan(coupon.minimumCents), 'below minimum')) return 'basket too small';
    const uses = db.count(Order, { coupon, status: Not('cancelled') });
    return when(uses, LessThan(coupon.usageLimit), 'under limit') ? 'valid' : 'used up';
  }
}
