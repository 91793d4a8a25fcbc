//! `+`, `-` and `*` of whole numbers that fail where DataFusion's would wrap. The square of 3.1 s in nanoseconds is too large.

use std::sync::Arc;

use arrow::compute::kernels::numeric;
use arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::common::{Result, exec_datafusion_err, internal_err};
use datafusion::logical_expr::binary::BinaryTypeCoercer;
use datafusion::logical_expr::{
    ColumnarValue, Expr, Operator, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility,
};
use datafusion::physical_expr_common::datum;

#[derive(Debug, PartialEq, Eq, Hash)]
struct Checked {
    operator: Operator,
    signature: Signature,
}

pub(in crate::engine) fn functions() -> [ScalarUDF; 3] {
    [Operator::Plus, Operator::Minus, Operator::Multiply].map(function)
}

fn function(operator: Operator) -> ScalarUDF {
    Checked { operator, signature: Signature::user_defined(Volatility::Immutable) }.into()
}

/// None unless both sides and the result are whole numbers.
pub(super) fn function_for(left: &DataType, operator: Operator, right: &DataType) -> Option<ScalarUDF> {
    let result = || BinaryTypeCoercer::new(left, &operator, right).get_result_type();
    (left.is_integer() && right.is_integer() && result().is_ok_and(|it| it.is_integer())).then(|| function(operator))
}

impl ScalarUDFImpl for Checked {
    fn name(&self) -> &str {
        match self.operator {
            Operator::Plus => "checked_add",
            Operator::Minus => "checked_subtract",
            _ => "checked_multiply",
        }
    }

    fn schema_name(&self, sides: &[Expr]) -> Result<String> {
        Ok(Vec::from_iter(sides.iter().map(|it| it.schema_name().to_string())).join(&format!(" {} ", self.operator)))
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn coerce_types(&self, sides: &[DataType]) -> Result<Vec<DataType>> {
        let [left, right] = datafusion::common::utils::take_function_args(self.name(), sides)?;
        BinaryTypeCoercer::new(left, &self.operator, right).get_input_types().map(|(left, right)| vec![left, right])
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        internal_err!("its field is asked for instead")
    }

    fn return_field_from_args(&self, call: ReturnFieldArgs) -> Result<FieldRef> {
        let [left, right] = datafusion::common::utils::take_function_args(self.name(), call.arg_fields)?;
        let kind = BinaryTypeCoercer::new(left.data_type(), &self.operator, right.data_type()).get_result_type()?;
        Ok(Arc::new(Field::new(self.name(), kind, left.is_nullable() || right.is_nullable())))
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let kernel = match self.operator {
            Operator::Plus => numeric::add,
            Operator::Minus => numeric::sub,
            _ => numeric::mul,
        };
        datum::apply(&call.args[0], &call.args[1], kernel).map_err(|_| {
            exec_datafusion_err!("integer overflow in `{}`; cast one side, as in duration_ns::DOUBLE", self.operator)
        })
    }
}
