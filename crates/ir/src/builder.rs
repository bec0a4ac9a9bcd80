//! Appends operations to a function, for front ends.

use crate::{
    Access, Block, FloatCondition, FloatMode, Function, IntCondition, Operation, Pure, Register,
    Terminator, Type, Value,
};
use smallvec::SmallVec;

/// Builds a function one operation at a time. It folds nothing: that is the passes' job.
///
/// Operands of the wrong type are a bug in the front end, and panic.
#[derive(Debug)]
pub struct Builder {
    function: Function,
    block: Block,
    address: u64,
}

/// Defines a method for each pure operation, named for it.
macro_rules! pure_methods {
    ($($method:ident($($operand:ident),*) = $pure:ident;)*) => {$(
        #[doc = concat!("Appends [`Pure::", stringify!($pure), "`].")]
        pub fn $method(&mut self, $($operand: Value),*) -> Value {
            self.value(Pure::$pure, &[$($operand),*])
        }
    )*};
}

impl Builder {
    /// Starts a function at its entry block.
    pub fn new(wave_size: u32) -> Self {
        Self { function: Function::new(wave_size), block: Block::ENTRY, address: 0 }
    }

    /// The finished function.
    pub fn finish(mut self) -> Function {
        self.function.infer_uniformity();
        self.function
    }

    /// The function so far.
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// Adds a block, without moving to it.
    pub fn add_block(&mut self) -> Block {
        self.function.add_block()
    }

    /// Adds a parameter to a block. [`Self::finish`] finds out whether it is per-lane.
    pub fn add_parameter(&mut self, block: Block, ty: Type) -> Value {
        self.function.add_parameter(block, ty, true)
    }

    /// Appends to `block` from now on.
    pub fn switch_to(&mut self, block: Block) {
        self.block = block;
    }

    /// Starts the machine instruction at `address`: what follows belongs to it.
    pub fn step(&mut self, address: u64) {
        self.address = address;
        self.append(Operation::Step, &[]);
    }

    /// Goes on with the machine instruction at `address`, which has started already.
    pub fn resume(&mut self, address: u64) {
        self.address = address;
    }

    /// The block that is appended to.
    pub fn current_block(&self) -> Block {
        self.block
    }

    /// Ends the current block.
    pub fn terminate(&mut self, terminator: Terminator) {
        let block = &mut self.function[self.block];
        block.terminator = terminator;
        block.terminator_address = self.address;
    }

    /// Appends an operation and gives its results.
    pub fn append(&mut self, operation: Operation, operands: &[Value]) -> SmallVec<[Value; 4]> {
        self.function.append(self.block, operation, operands, self.address)
    }

    /// Appends an operation that has one result.
    pub fn value(&mut self, operation: impl Into<Operation>, operands: &[Value]) -> Value {
        self.append(operation.into(), operands)[0]
    }

    /// A value's type.
    pub fn type_of(&self, value: Value) -> Type {
        self.function.type_of(value)
    }

    /// The constant of a type with these bits.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function.constant(ty, bits)
    }

    /// A boolean constant.
    pub fn bool(&mut self, value: bool) -> Value {
        self.constant(Type::Bool, value.into())
    }

    /// An `i32` constant.
    pub fn i32(&mut self, bits: u32) -> Value {
        self.constant(Type::I32, bits.into())
    }

    /// An `i64` constant.
    pub fn i64(&mut self, bits: u64) -> Value {
        self.constant(Type::I64, bits)
    }

    /// An `f32` constant.
    pub fn f32(&mut self, value: f32) -> Value {
        self.constant(Type::F32, value.to_bits().into())
    }

    /// An `f64` constant.
    pub fn f64(&mut self, value: f64) -> Value {
        self.constant(Type::F64, value.to_bits())
    }

    /// A constant mode operand.
    pub fn mode(&mut self, mode: FloatMode) -> Value {
        self.i32(mode.bits())
    }

    /// Compares two integers.
    pub fn compare(&mut self, condition: IntCondition, a: Value, b: Value) -> Value {
        self.value(Pure::Compare(condition), &[a, b])
    }

    /// Compares two floats.
    pub fn float_compare(&mut self, how: FloatCondition, a: Value, b: Value, mode: Value) -> Value {
        self.value(Pure::FloatCompare(how), &[a, b, mode])
    }

    /// Reads a register.
    pub fn read(&mut self, register: Register) -> Value {
        self.value(Operation::ReadRegister(register), &[])
    }

    /// Sets a register, in all its lanes.
    pub fn write(&mut self, register: Register, word: Value) {
        self.append(Operation::WriteRegister(register), &[word]);
    }

    /// Loads the words of an access. Lanes outside the mask give zero.
    pub fn load(&mut self, access: Access, address: Value, mask: Value) -> SmallVec<[Value; 4]> {
        self.append(Operation::Load { access, zero_inactive: true }, &[address, mask])
    }

    /// Stores the words of an access.
    pub fn store(&mut self, access: Access, address: Value, mask: Value, words: &[Value]) {
        self.append(Operation::Store(access), &[&[address, mask], words].concat());
    }

    pure_methods! {
        add(a, b) = Add;
        subtract(a, b) = Subtract;
        multiply(a, b) = Multiply;
        and(a, b) = And;
        or(a, b) = Or;
        xor(a, b) = Xor;
        not(a) = Not;
        shift_left(a, count) = ShiftLeft;
        unsigned_shift_right(a, count) = UnsignedShiftRight;
        signed_shift_right(a, count) = SignedShiftRight;
        select(condition, a, b) = Select;
        pack(low, high) = Pack;
        low(a) = Low;
        high(a) = High;
        sign_extend(a) = SignExtend;
        zero_extend(a) = ZeroExtend;
        from_bits(a) = FromBits;
        to_bits(a) = ToBits;
        negate(a) = Negate;
        absolute(a) = Absolute;
        float_add(a, b, mode) = FloatAdd;
        float_subtract(a, b, mode) = FloatSubtract;
        float_multiply(a, b, mode) = FloatMultiply;
        float_divide(a, b, mode) = FloatDivide;
        fused_multiply_add(a, b, c, mode) = FusedMultiplyAdd;
    }
}
