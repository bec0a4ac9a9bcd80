//! The C API's numbers for instructions and for atomic updates.

macro_rules! numbered {
    ($(#[$doc:meta])* $type:ident { $($member:ident = $number:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $type {
            $($member,)*
            /// One that is newer than this list, or none at all.
            Other,
        }

        impl $type {
            pub(super) fn from_number(number: u32) -> Self {
                match number {
                    $($number => Self::$member,)*
                    _ => Self::Other,
                }
            }
        }
    };
}

numbered! {
    /// What an instruction or a constant expression does.
    Opcode {
        Ret = 1, Br = 2, Switch = 3, IndirectBr = 4, Invoke = 5, Unreachable = 7, CallBr = 67,
        FNeg = 66, Add = 8, FAdd = 9, Sub = 10, FSub = 11, Mul = 12, FMul = 13,
        UDiv = 14, SDiv = 15, FDiv = 16, URem = 17, SRem = 18, FRem = 19,
        Shl = 20, LShr = 21, AShr = 22, And = 23, Or = 24, Xor = 25,
        Alloca = 26, Load = 27, Store = 28, GetElementPtr = 29,
        Trunc = 30, ZExt = 31, SExt = 32, FpToUi = 33, FpToSi = 34, UiToFp = 35, SiToFp = 36,
        FpTrunc = 37, FpExt = 38, PtrToInt = 39, PtrToAddr = 69, IntToPtr = 40, BitCast = 41,
        AddrSpaceCast = 60, ICmp = 42, FCmp = 43, Phi = 44, Call = 45, Select = 46, VaArg = 49,
        ExtractElement = 50, InsertElement = 51, ShuffleVector = 52, ExtractValue = 53,
        InsertValue = 54, Freeze = 68, Fence = 55, CmpXchg = 56, AtomicRmw = 57,
        Resume = 58, LandingPad = 59, CleanupRet = 61, CatchRet = 62, CatchPad = 63,
        CleanupPad = 64, CatchSwitch = 65,
    }
}

numbered! {
    /// What an `atomicrmw` does.
    Update {
        Xchg = 0, Add = 1, Sub = 2, And = 3, Nand = 4, Or = 5, Xor = 6, Max = 7, Min = 8,
        UMax = 9, UMin = 10, FAdd = 11, FSub = 12, FMax = 13, FMin = 14, UIncWrap = 15,
        UDecWrap = 16, USubCond = 17, USubSat = 18, FMaximum = 19, FMinimum = 20,
    }
}
