#include "ir/code.h"

#include <gtest/gtest.h>

#include <cmath>

#include "ir/interface.h"

namespace lusine::ir {
namespace {

double folded(Op op, Type type, double a, double b = 0) { return fold(op, type, type, std::array{a, b}); }
double converted(Type to, Type from, double value) { return fold(Op::convert, to, from, std::array{value}); }

TEST(Fold, WholeNumbersWrapAndDivisionRoundsDown) {
  EXPECT_EQ(folded(Op::add, Type::integer, 2147483647, 1), -2147483648.0);
  EXPECT_EQ(folded(Op::multiply, Type::unsigned_integer, 4294967295, 4294967295), 1);
  EXPECT_EQ(folded(Op::floor_divide, Type::integer, -7, 2), -4);
  EXPECT_EQ(folded(Op::floor_divide, Type::integer, -2147483648.0, -1), -2147483648.0);
  EXPECT_EQ(folded(Op::modulo, Type::integer, -1, 5), 4);
  EXPECT_EQ(folded(Op::modulo, Type::integer, 1, -5), -4);
  EXPECT_EQ(folded(Op::shift_right, Type::integer, -8, 33), -4);
  EXPECT_EQ(folded(Op::shift_right, Type::unsigned_integer, 4294967288, 1), 2147483644);
  EXPECT_EQ(folded(Op::bit_not, Type::boolean, 1), 0);
}

TEST(Fold, RealsSaturateWhenConvertedAndWholeNumbersKeepTheirBits) {
  EXPECT_EQ(converted(Type::integer, Type::real, -2.9), -2);
  EXPECT_EQ(converted(Type::integer, Type::real, 1e30), 2147483647);
  EXPECT_EQ(converted(Type::unsigned_integer, Type::real, -1), 0);
  EXPECT_EQ(converted(Type::integer, Type::real, NAN), 0);
  EXPECT_EQ(converted(Type::unsigned_integer, Type::integer, -1), 4294967295);
}

TEST(Fold, ARealRemainderIsExactAndShortOfItsDivisor) {
  EXPECT_EQ(folded(Op::modulo, Type::real, 1e17, 7), 5);
  EXPECT_EQ(folded(Op::modulo, Type::real, 1, 0.1), 0.09999999999999995);
  EXPECT_EQ(folded(Op::modulo, Type::real, 7.5, -2), -0.5);
  EXPECT_EQ(folded(Op::modulo, Type::real, -1e-20, 1), 0);
  EXPECT_EQ(folded(Op::modulo, Type::real, 3, INFINITY), 3);
  EXPECT_TRUE(std::isnan(folded(Op::modulo, Type::real, 3, 0)));
}

TEST(Fold, TiesRoundToEvenAndNanSpreads) {
  EXPECT_EQ(folded(Op::round, Type::real, 2.5), 2);
  EXPECT_TRUE(std::isnan(folded(Op::minimum, Type::real, 1, NAN)));
  EXPECT_TRUE(std::isnan(folded(Op::maximum, Type::real, NAN, 1)));
}

TEST(Setting, IsReadInItsFormat) {
  using Values = std::vector<double>;
  const units::Unit km = units::parse_unit("km");
  EXPECT_EQ(parse_setting({.unit = km}, " 2 "), Values{2000});
  EXPECT_EQ(parse_setting({.shape = {2}, .unit = km}, "(1 m, 2)"), (Values{1, 2000}));
  EXPECT_EQ(parse_setting({.shape = {3}, .unit = km}, "3, -4, +5e1 m"), (Values{3, -4, 50}));
  EXPECT_EQ(parse_setting({.shape = {2, 2}}, "((1, 2), (3, 4))"), (Values{1, 2, 3, 4}));
  EXPECT_EQ(parse_setting({.kind = Kind::integer, .shape = {2}}, "1e3,-2"), (Values{1000, -2}));
  EXPECT_EQ(parse_setting({.kind = Kind::boolean}, "True"), Values{1});
  EXPECT_EQ(parse_setting({.kind = Kind::enumeration, .choices = {"wall", "zero"}}, "zero"), Values{1});
}

TEST(Setting, IsRefusedIfItDoesNotFit) {
  EXPECT_THROW(parse_setting({}, "1,5"), Refusal);
  EXPECT_THROW(parse_setting({.shape = {3}}, "1, 2"), Refusal);
  EXPECT_THROW(parse_setting({.shape = {2, 3}}, "((1, 2), (3, 4), (5, 6))"), Refusal);
  EXPECT_THROW(parse_setting({.kind = Kind::integer}, "1.5"), Refusal);
  EXPECT_THROW(parse_setting({.kind = Kind::integer}, "3e9"), Refusal);
  EXPECT_THROW(parse_setting({.kind = Kind::unsigned_integer}, "-1"), Refusal);
  EXPECT_THROW(parse_setting({.kind = Kind::boolean}, "perhaps"), Refusal);
  EXPECT_THROW(parse_setting({.kind = Kind::enumeration, .choices = {"wall"}}, "floor"), Refusal);
}

}  // namespace
}  // namespace lusine::ir
