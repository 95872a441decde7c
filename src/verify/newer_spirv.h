// Enumerants that Debian 12's SPIRV-Headers lack.
#ifndef HONE_VERIFY_NEWER_SPIRV_H
#define HONE_VERIFY_NEWER_SPIRV_H

#define SpvCooperativeMatrixOperandsMatrixASignedComponentsKHRMask 0x00000001
#define SpvDecorationArrayStrideIdEXT 5124
#define SpvDecorationOffsetIdEXT 5125
#define SpvExecutionModeFPFastMathDefault 6028
#define SpvFPFastMathModeAllowContractMask 0x00010000
#define SpvFPFastMathModeAllowReassocMask 0x00020000
#define SpvFPFastMathModeAllowTransformMask 0x00040000
#define SpvOpAbortKHR 5121
#define SpvOpBufferPointerEXT 5119
#define SpvOpCompositeConstructReplicateEXT 4463
#define SpvOpConstantCompositeReplicateEXT 4461
#define SpvOpConstantSizeOfEXT 5129
#define SpvOpCooperativeMatrixLengthKHR 4460
#define SpvOpCooperativeMatrixLoadKHR 4457
#define SpvOpCooperativeMatrixMulAddKHR 4459
#define SpvOpCooperativeMatrixStoreKHR 4458
#define SpvOpExtInstWithForwardRefsKHR 4433
#define SpvOpFDot2MixAcc16VALVE 6917
#define SpvOpFDot2MixAcc32VALVE 6916
#define SpvOpFDot4MixAcc32VALVE 6918
#define SpvOpFmaKHR 4427
#define SpvOpFreezeKHR 5159
#define SpvOpGroupNonUniformQuadAllKHR 5110
#define SpvOpGroupNonUniformQuadAnyKHR 5111
#define SpvOpMemberDecorateIdEXT 5127
#define SpvOpPoisonKHR 5158
#define SpvOpSpecConstantCompositeReplicateEXT 4462
#define SpvOpTypeCooperativeMatrixKHR 4456
#define SpvOpTypeUntypedPointerKHR 4417
#define SpvOpTypeVectorIdEXT 5288
#define SpvOpUntypedAccessChainKHR 4419
#define SpvOpUntypedArrayLengthKHR 4425
#define SpvOpUntypedImageTexelPointerEXT 5126
#define SpvOpUntypedInBoundsAccessChainKHR 4420
#define SpvOpUntypedInBoundsPtrAccessChainKHR 4424
#define SpvOpUntypedPtrAccessChainKHR 4423
#define SpvOpUntypedVariableKHR 4418
#define SpvStorageClassTileAttachmentQCOM 4491
#define SpvStorageClassTileImageEXT 4172

#define SpvFPEncodingBFloat16KHR 0

#endif
