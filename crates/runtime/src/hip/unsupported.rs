//! Not supported. Each of these links, prints one line, and returns `hipErrorNotSupported`.
//!
//! They read no arguments, which the C calling convention allows.

use std::ffi::c_char;

use super::{Status, call};
use crate::model::{Code, Error};

fn refusal() -> Error {
    Code::NotSupported.because("this call is not supported")
}

macro_rules! returning_status {
    ($($name:ident $(= $symbol:literal)?)*) => {$(
        returning_status!(@define $name $($symbol)?);
    )*};
    (@define $name:ident) => {
        returning_status!(@define $name stringify!($name));
    };
    (@define $name:ident $symbol:expr) => {
        #[unsafe(export_name = $symbol)]
        pub extern "C" fn $name() -> Status {
            call(|_| Err(refusal()))
        }
    };
}

/// A caller would follow a status as a pointer, so these return its name.
macro_rules! returning_text {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $name() -> *const c_char {
            super::errors::hipGetErrorName(call(|_| Err(refusal())))
        }
    )*};
}

returning_text! {
    amd_dbgapi_get_build_name amd_dbgapi_get_git_hash hipApiName hipGetCmdName hiprtcGetErrorString
}

returning_status! {
    __hipGetPCH amd_dbgapi_get_build_id hipArray3DCreate hipArrayCreate hipArrayDestroy
    hipBindTexture hipBindTexture2D hipBindTextureToArray hipBindTextureToMipmappedArray
    hipCreateTextureObject hipCtxDisablePeerAccess hipCtxEnablePeerAccess hipCtxGetApiVersion
    hipDestroyExternalMemory hipDestroyExternalSemaphore hipDestroyTextureObject
    hipDevicePrimaryCtxSetFlags hipEnableActivityCallback hipExtGetLinkTypeAndHopCount
    hipExtLaunchMultiKernelMultiDevice hipExtStreamGetCUMask hipExternalMemoryGetMappedBuffer
    hipFreeArray hipFreeMipmappedArray hipGLGetDevices hipGetChannelDesc hipGetMipmappedArrayLevel
    hipGetTextureAlignmentOffset hipGetTextureObjectResourceDesc hipGetTextureObjectResourceViewDesc
    hipGetTextureObjectTextureDesc hipGetTextureReference hipGraphicsGLRegisterBuffer
    hipGraphicsGLRegisterImage hipGraphicsMapResources hipGraphicsResourceGetMappedPointer
    hipGraphicsSubResourceGetMappedArray hipGraphicsUnmapResources hipGraphicsUnregisterResource
    hipImportExternalMemory hipImportExternalSemaphore hipInitActivityCallback hipIpcCloseMemHandle
    hipIpcGetEventHandle hipIpcGetMemHandle hipIpcOpenEventHandle hipIpcOpenMemHandle
    hipLaunchCooperativeKernelMultiDevice hipMalloc3DArray hipMallocArray hipMallocMipmappedArray
    hipMemAddressFree hipMemAddressReserve hipMemCreate hipMemExportToShareableHandle
    hipMemGetAccess hipMemGetAllocationGranularity hipMemGetAllocationPropertiesFromHandle
    hipMemImportFromShareableHandle hipMemMap hipMemMapArrayAsync hipMemPoolExportPointer
    hipMemPoolExportToShareableHandle hipMemPoolImportFromShareableHandle hipMemPoolImportPointer
    hipMemRangeGetAttribute hipMemRangeGetAttributes hipMemRelease hipMemRetainAllocationHandle
    hipMemSetAccess hipMemUnmap hipMemcpy2DFromArray hipMemcpy2DFromArrayAsync
    hipMemcpy2DFromArray_spt hipMemcpy2DToArray hipMemcpy2DToArrayAsync hipMemcpy2DToArray_spt
    hipMemcpyAtoH hipMemcpyFromArray hipMemcpyHtoA hipMemcpyToArray hipMipmappedArrayCreate
    hipMipmappedArrayDestroy hipMipmappedArrayGetLevel hipModuleGetTexRef hipProfilerStart
    hipProfilerStop hipRegisterActivityCallback hipRegisterApiCallback hipRemoveActivityCallback
    hipRemoveApiCallback hipSignalExternalSemaphoresAsync hipTexObjectCreate hipTexObjectDestroy
    hipTexObjectGetResourceDesc hipTexObjectGetResourceViewDesc hipTexObjectGetTextureDesc
    hipTexRefGetAddress hipTexRefGetAddressMode hipTexRefGetFilterMode hipTexRefGetFlags
    hipTexRefGetFormat hipTexRefGetMaxAnisotropy hipTexRefGetMipmapFilterMode
    hipTexRefGetMipmapLevelBias hipTexRefGetMipmapLevelClamp hipTexRefSetAddress
    hipTexRefSetAddress2D hipTexRefSetAddressMode hipTexRefSetArray hipTexRefSetBorderColor
    hipTexRefSetFilterMode hipTexRefSetFlags hipTexRefSetFormat hipTexRefSetMaxAnisotropy
    hipTexRefSetMipmapFilterMode hipTexRefSetMipmapLevelBias hipTexRefSetMipmapLevelClamp
    hipTexRefSetMipmappedArray hipUnbindTexture hipWaitExternalSemaphoresAsync
    hiprtcAddNameExpression hiprtcCompileProgram hiprtcCreateProgram hiprtcDestroyProgram
    hiprtcGetCode hiprtcGetCodeSize hiprtcGetLoweredName hiprtcGetProgramLog hiprtcGetProgramLogSize
    hiprtcVersion
    hipCreateSurfaceObject = "_Z22hipCreateSurfaceObjectPP13__hip_surfacePK15hipResourceDesc"
    hipDestroySurfaceObject = "_Z23hipDestroySurfaceObjectP13__hip_surface"
    hipLaunchKernelGGLImpl = "_ZN8hip_impl22hipLaunchKernelGGLImplEmRK4dim3S2_jP12ihipStream_tPPv"
}
