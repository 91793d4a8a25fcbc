//! The operators whose result is shaped like their inputs.

pub(super) const BROADCASTING: &str = "Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Equal Greater GreaterOrEqual Less LessOrEqual \
    Max Mean Min Mod Mul Or Pow Sub Sum Where Xor";

/// Their first output has the shape of their first input.
pub(super) const KEEPING: &str = "Abs Acos Acosh Asin Asinh Atan Atanh BatchNormalization BiasAdd BiasGelu BiasSoftmax BitwiseNot Cast \
    CastLike Ceil Celu Clip Cos Cosh CumSum Elu Erf Exp EyeLike FastGelu Floor Gelu GroupNorm GroupNormalization HardSigmoid \
    HardSwish Hardmax Identity InstanceNormalization IsInf IsNaN LRN LayerNormalization LeakyRelu Log LogSoftmax \
    LpNormalization MeanVarianceNormalization Mish Neg Not PRelu QLinearLeakyRelu QLinearSigmoid QLinearSoftmax QuickGelu \
    RMSNormalization RandomNormalLike RandomUniformLike Reciprocal Relu ReverseSequence RotaryEmbedding Round Scatter \
    ScatterElements ScatterND Selu Shrink Sigmoid Sign SimplifiedLayerNormalization Sin Sinh Softmax Softplus Softsign Sqrt \
    Swish Tan Tanh ThresholdedRelu Trilu";
