//! Arithmetic on dates, intervals and whole numbers, as PostgreSQL has it.

use arrow::datatypes::{DataType, TimeUnit};
use datafusion::common::{DFSchema, Result};
use datafusion::logical_expr::planner::{ExprPlanner, PlannerResult, RawBinaryExpr};
use datafusion::logical_expr::{ExprSchemable, Operator, cast, lit};
use datafusion::sql::sqlparser::ast::BinaryOperator::{Divide, Eq, Gt, GtEq, Lt, LtEq, Minus, Multiply, NotEq, Plus};

use crate::engine::dates::{epoch, scaled_interval};

#[derive(Debug)]
pub(in crate::engine) struct Operators;

impl ExprPlanner for Operators {
    fn plan_binary_op(&self, mut whole: RawBinaryExpr, schema: &DFSchema) -> Result<PlannerResult<RawBinaryExpr>> {
        if ![Plus, Minus, Multiply, Divide, Eq, NotEq, Lt, LtEq, Gt, GtEq].contains(&whole.op) {
            return Ok(PlannerResult::Original(whole));
        }
        let is_a_length = |kind: &DataType| matches!(kind, DataType::Interval(_) | DataType::Duration(_));
        let (Ok(left), Ok(right)) = (whole.left.get_type(schema), whole.right.get_type(schema)) else {
            return Ok(PlannerResult::Original(whole));
        };
        let arithmetic = [(Plus, Operator::Plus), (Minus, Operator::Minus), (Multiply, Operator::Multiply)];
        if let Some((_, operator)) = arithmetic.into_iter().find(|(it, _)| *it == whole.op)
            && let Some(checked) = super::whole_numbers::function_for(&left, operator, &right)
        {
            return Ok(PlannerResult::Planned(checked.call(vec![whole.left, whole.right])));
        }
        let scaled = |length, factor| Ok(PlannerResult::Planned(scaled_interval().call(vec![length, factor])));
        match (is_a_length(&left), &whole.op, is_a_length(&right)) {
            (true, Multiply, false) => return scaled(whole.left, whole.right),
            (false, Multiply, true) => return scaled(whole.right, whole.left),
            (true, Divide, false) => return scaled(whole.left, lit(1.0) / whole.right),
            // DataFusion would drop the hours.
            (false, Plus | Minus, true) if left == DataType::Date32 => {
                whole.left = cast(whole.left, DataType::Timestamp(TimeUnit::Microsecond, None))
            }
            (true, Plus, false) if right == DataType::Date32 => {
                whole.right = cast(whole.right, DataType::Timestamp(TimeUnit::Microsecond, None))
            }
            // It compares the months first, then the days, so that 48 hours would be less than a day.
            (true, Eq | NotEq | Lt | LtEq | Gt | GtEq, _) | (_, Eq | NotEq | Lt | LtEq | Gt | GtEq, true) => {
                let seconds = |side, kind: &DataType| {
                    epoch().call(vec![if is_a_length(kind) {
                        side
                    } else {
                        cast(side, DataType::Interval(arrow::datatypes::IntervalUnit::MonthDayNano))
                    }])
                };
                (whole.left, whole.right) = (seconds(whole.left, &left), seconds(whole.right, &right));
            }
            _ => {}
        }
        Ok(PlannerResult::Original(whole))
    }
}
